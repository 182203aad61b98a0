"""The config's data sets."""

from typing import Annotated, Any

from pydantic import Field

from wavecast.config import values as kind
from wavecast.config.section import Section


class Samples(Section):
    train: kind.Count
    validation: kind.Count
    test: kind.Count
    per_family: kind.Count = 100
    """Samples of each out-of-distribution family."""


class Dataset(Section):
    """Wave speeds and their wavefields at one frequency."""

    family: kind.Name
    """An entry of `training_families`."""
    samples: Samples
    extent: kind.Sides
    """The domain's width and depth in m."""
    speed_grid: kind.Grid
    """Nodes [nz, nx] of the stored speed, edges included."""
    wavefield_grid: kind.Grid
    """Nodes [nz, nx] of the stored pressure, and of the networks."""
    frequency: kind.Positive
    """In Hz."""
    sources: Annotated[list[kind.Point], Field(min_length=1)]
    """Positions [x, z] in m."""
    amplitude: kind.Complex = (1.0, 0.0)
    """The sources' strength, [real part, imaginary part]."""

    def survey(self) -> dict[str, Any]:
        """What a solve reads, and stores with its wavefields."""
        keys = {"extent", "wavefield_grid", "frequency", "sources", "amplitude"}
        return self.model_dump(mode="json", include=keys)

    def task(self) -> dict[str, Any]:
        """What training reads beyond the stored survey."""
        return {}
