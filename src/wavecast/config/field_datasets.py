"""The config's data sets of fields: an equation's solutions, generated or from a file."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from wavecast.config import values as kind
from wavecast.config.section import Section
from wavecast.config.training import Training


def _with_samples_and_space(axes: list[str]) -> list[str]:
    if not {"sample", "x"} <= set(axes):
        raise ValueError("must hold sample and x")
    return axes


Axes = Annotated[
    list[Literal["sample", "t", "x", "y"]], kind.Distinct, AfterValidator(_with_samples_and_space)
]


class SplitSizes(Section):
    """Trajectories. Each seed deals them out afresh from one pool."""

    train: kind.Count
    validation: kind.Count
    test: kind.Count

    @property
    def pool(self) -> int:
        return self.train + self.validation + self.test


class FileLayout(Section):
    """Where a file differs from the equation's published one."""

    arrays: Annotated[list[kind.Text], kind.Some, kind.Distinct] | None = None
    """The key of one array with an axis t, or of one array for each frame."""
    axes: Axes | None = None
    """In order; for a MAT file, in MATLAB's. Further axes of length 1 need no name."""
    time_key: kind.Text | None = None
    """The array of the frames' times. By default `t-coordinate` or `t`, if the file has one."""
    time_step: kind.Positive | None = None
    """Between frames, in place of such an array."""
    first_time: kind.Real | None = None
    """That of the first frame, with `time_step`. By default, 0."""


class FieldDataset(Section):
    """Trajectories of one field. A model learns the step from each frame to the next."""

    equation: kind.Name | None = None
    """The name that `sample_solutions` takes; by default, this entry's."""
    settings: dict[str, kind.Setting] = {}
    """Of the equation, such as `points`."""
    file: kind.Text | None = None
    """An HDF5 or MAT file to read in place of solving. Its path, from the working directory."""
    layout: FileLayout = FileLayout()
    skip: Annotated[list[kind.Whole], kind.Distinct] = []
    """Samples of the file to leave out, counted from 0."""
    variable: kind.Name | None = None
    """The one that is followed, if the equation has several."""
    times: list[kind.Real] | None = Field(None, min_length=2)
    """Those of the frames. An equation without time maps its first variable to its second."""
    samples: SplitSizes
    padding: kind.Whole | None = None
    """The models' padding on this data set, unless they give their own."""
    training: Training = Training()
    """The keys of `protocol.training` that differ for this data set."""
