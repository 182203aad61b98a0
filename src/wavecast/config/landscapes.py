"""The config's loss landscapes."""

from typing import Annotated

from pydantic import Field

from wavecast.config import values as kind
from wavecast.config.section import Section


class Landscapes(Section):
    """The training loss on the plane of a trajectory's first two principal components."""

    experiment: kind.Name | None = None
    """Whose lowest seed is drawn; by default, the first of `run`."""
    models: Annotated[list[kind.Name], kind.Some, kind.Distinct] | None = None
    """By default, those of the paper's four that the experiment has, or else its first model."""
    points: Annotated[int, Field(ge=5), kind.Number] = 41
    """Nodes along each side of the two grids: the whole path's, and the close-up."""
    samples: kind.Count = 256
    """The loss is the mean over the first so many training samples."""
    close_up: kind.Share = 0.15
    """The close-up's sides, as a share of the whole view's."""
