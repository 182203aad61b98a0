"""The coordinates of stored arrays."""

from collections.abc import Sequence

import numpy as np

from wavecast.datasets.format import Coordinate


def sample_axis(samples: range) -> Coordinate:
    return Coordinate(np.array(samples), {"long_name": "index within the split"})


def metres(values: Sequence[float] | np.ndarray, dimension: str | None = None) -> Coordinate:
    return Coordinate(np.asarray(values, float), {"units": "m"}, dimension)
