"""The config's sweeps: models compared over data sets and depths, each at its best rate."""

from typing import Annotated, Literal

from wavecast.config import values as kind
from wavecast.config.section import Section
from wavecast.config.training import Training

Rates = Annotated[list[kind.Positive], kind.Some, kind.Distinct]
Metric = Literal["rel_l2", "rel_max", "brmse", "frmse_low", "frmse_mid", "frmse_high"]
Figure = Literal["depth", "rollout", "samples", "weights", "softplus"]


class Protocol(Section):
    """How every sweep trains. Sweeps share the trials that they have in common."""

    seeds: Annotated[list[kind.Whole], kind.Some, kind.Distinct] = [42, 43, 44, 45]
    """Each is a random split of the data, and a start of the weights."""
    learning_rates: Rates = [1e-4, 3.16e-4, 1e-3, 3.16e-3]
    """Each is tried, unless a model has its own. The split's validation error chooses."""
    unclipped_depth: kind.Whole = 16
    """Up to this depth, `training.clip` is left out."""
    training: Training = Training()


class Sweep(Section):
    """Every model at every depth on every data set: one table, and any figures."""

    title: str = ""
    datasets: Annotated[list[kind.Name], kind.Some, kind.Distinct]
    """Entries of `field_datasets`."""
    models: Annotated[list[kind.Name], kind.Some, kind.Distinct]
    depths: Annotated[list[kind.Count], kind.Some, kind.Distinct]
    splits: Annotated[list[kind.Split], kind.Some, kind.Distinct] = ["test"]
    """Those in its table."""
    metrics: Annotated[list[Metric], kind.Some, kind.Distinct] = ["rel_l2"]
    figures: Annotated[list[Figure], kind.Distinct] = []
    """`rollout` needs a data set of more than two frames."""
    published: Literal[2, 3, 4, 5, 6, 7, 8] | None = None
    """The table of the Bregman paper whose values stand beside ours."""
