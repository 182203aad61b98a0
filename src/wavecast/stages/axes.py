"""The coordinates of stored arrays."""

from collections.abc import Sequence

import numpy as np

from wavecast.datasets.format import Coordinate


def sample_axis(samples: range) -> Coordinate:
    return Coordinate(np.array(samples), {"long_name": "index within the split"})


def metres(values: Sequence[float] | np.ndarray, dimension: str | None = None) -> Coordinate:
    return Coordinate(np.asarray(values, float), {"units": "m"}, dimension)


def speed_axes(shape: Sequence[int], extent: Sequence[float] | None) -> dict[str, Coordinate]:
    """From (nz, nx) and (width, depth). Speeds without an extent serve domains of any size."""
    nz, nx = shape
    width, depth = extent or (1, 1)
    about = {"units": "m"} if extent else {"long_name": "fraction of the side"}
    return {
        "z": Coordinate(np.linspace(0, depth, nz), about),
        "x": Coordinate(np.linspace(0, width, nx), about),
    }
