"""The config's data sets."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, model_validator

from wavecast.acquisition import receiver_positions
from wavecast.config import values as kind
from wavecast.config.section import Section


class Samples(Section):
    train: kind.Count
    validation: kind.Count
    test: kind.Count
    per_family: kind.Count = 100
    """Samples of each out-of-distribution family."""


class Line(Section):
    """Evenly spaced points at one depth."""

    x: tuple[kind.Real, kind.Real]
    """The first point's and the last's, in m."""
    z: kind.Positive
    """The depth in m."""
    count: kind.Nodes

    @model_validator(mode="before")
    @classmethod
    def _has_its_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or set(given) != set(cls.model_fields):
            raise ValueError("a line is written {x: [first, last], z: depth, count: points}")
        return given

    @model_validator(mode="after")
    def _runs_to_the_right(self) -> "Line":
        if self.x[0] >= self.x[1]:
            raise ValueError("a line's first x must be below its last")
        return self

    def points(self) -> list[tuple[float, float]]:
        return [(x, self.z) for x in np.linspace(*self.x, self.count).tolist()]


def _listed(points: Any) -> Any:
    return Line.model_validate(points).points() if isinstance(points, Mapping) else points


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
    """Nodes [nz, nx] of the networks, and of the stored pressure unless `receivers` is given."""
    frequency: kind.Positive
    """In Hz."""
    sources: Annotated[
        list[kind.Point],
        kind.Some,
        BeforeValidator(_listed, json_schema_input_type=list[kind.Point] | Line),
    ]
    """Positions [x, z] in m, or a line of them."""
    receivers: Line | None = None
    """Makes this a survey: the pressure is stored on this line alone."""
    amplitude: kind.Complex = (1.0, 0.0)
    """The sources' strength, [real part, imaginary part]."""
    real_part: bool = False
    """Whether models learn, and are scored on, the pressure's real part alone."""

    @property
    def receiver_positions(self) -> NDArray[np.float64]:
        """Rows of (x, z) in m, in the order of a source's stored pressure, flattened."""
        return receiver_positions(self.survey())

    @property
    def receiver_shape(self) -> tuple[int, int]:
        """The (nz, nx) of a source's stored pressure. A line has one row."""
        return (1, self.receivers.count) if self.receivers else self.wavefield_grid

    def survey(self) -> dict[str, Any]:
        """What a solve reads, and stores with its wavefields."""
        recorded = "receivers" if self.receivers else "wavefield_grid"
        keys = {"extent", recorded, "frequency", "sources", "amplitude"}
        return self.model_dump(mode="json", include=keys)

    def task(self) -> dict[str, Any]:
        """What training reads beyond the stored survey."""
        grid = {"network_shape": list(self.wavefield_grid)} if self.receivers else {}
        return grid | ({"real_part": True} if self.real_part else {})
