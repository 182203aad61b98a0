"""The config's data sets of fields: an equation's solutions, generated or from a file."""

from pydantic import Field

from wavecast.config import values as kind
from wavecast.config.section import Section
from wavecast.config.training import Training


class SplitSizes(Section):
    """Trajectories. Each seed deals them out afresh from one pool."""

    train: kind.Count
    validation: kind.Count
    test: kind.Count

    @property
    def pool(self) -> int:
        return self.train + self.validation + self.test


class FieldDataset(Section):
    """Trajectories of one field. A model learns the step from each frame to the next."""

    equation: kind.Name | None = None
    """The name that `sample_solutions` takes; by default, this entry's."""
    settings: dict[str, kind.Setting] = {}
    """Of the equation, such as `points`."""
    variable: kind.Name | None = None
    """The one that is followed, if the equation has several."""
    times: list[kind.Real] | None = Field(None, min_length=2)
    """Those of the frames. An equation without time maps its first variable to its second."""
    samples: SplitSizes
    padding: kind.Seed | None = None
    """The models' padding on this data set, unless they give their own."""
    training: Training = Training()
    """The keys of `protocol.training` that differ for this data set."""
