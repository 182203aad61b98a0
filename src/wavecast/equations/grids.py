"""Where a solver's values sit, and which of them are stored."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]


def centres(cells: int, domain: Sequence[float] = (0.0, 1.0)) -> Array:
    low, high = domain
    return low + (high - low) * (np.arange(cells) + 0.5) / cells


def stored_cells(cells: int, points: int) -> slice:
    """One cell from each of `points` equal runs: the middle one, or the one just before it."""
    stride = cells // points
    return slice((stride - 1) // 2, None, stride)
