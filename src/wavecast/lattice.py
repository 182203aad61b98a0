"""Points that share a few lines, such as receivers, are read by one matrix for each axis."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Lattice(NamedTuple):
    """The lines that some points lie on, and each point's place among their (z, x) crossings."""

    x: NDArray[np.float64]
    z: NDArray[np.float64]
    places: NDArray[np.intp] | slice


def lattice_through(points: NDArray[np.floating]) -> Lattice:
    """For any rows of (x, z)."""
    (x, column), (z, row) = (np.unique(part, return_inverse=True) for part in points.T)
    places = row * len(x) + column
    in_order = len(places) == len(x) * len(z) and np.array_equal(places, np.arange(len(places)))
    return Lattice(x, z, slice(None) if in_order else places)


def lattice_of(points: NDArray[np.floating]) -> Lattice | None:
    """For points on so few lines that reading all crossings is quicker than each point."""
    lattice = lattice_through(points)
    return lattice if len(lattice.x) * len(lattice.z) <= 16 * len(points) else None
