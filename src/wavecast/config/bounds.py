"""The config's computed bounds."""

from typing import Annotated

from pydantic import Field

from wavecast.config import values as kind
from wavecast.config.section import Section


class Bounds(Section):
    """The terms of the paper's theorems, for each trained model."""

    experiments: Annotated[list[kind.Name], kind.Some, kind.Distinct] | None = None
    """The entries of `run` whose models get bounds; by default, all."""
    points: kind.Count = 32
    """Training speeds at which each model's Lipschitz constant is measured."""
    steps: kind.Count = 6
    """Iterations at each of those. One costs a forward and a backward pass."""
    samples: kind.Count = 100
    """The most samples of a test set in a distance, and of the training set in its risk."""
    delta: Annotated[float, Field(gt=0, le=0.5), kind.Number] = 0.05
    """The probability with which a theorem's bound, or a lower limit of a distance, may fail."""
