"""The colour maps and limits that all pictures of speeds, pressures and errors share."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

SPEED_MAP, PRESSURE_MAP, ERROR_MAP = "viridis", "RdBu_r", "magma_r"
# The pressure is singular at the source: let that corner saturate, so that the waves show.
COLOUR_PERCENTILE = 99.0
SURVEY_PERCENTILE = 90.0  # every source has receivers beside it
ERROR_DECADES = 2.5


def colour_limit(magnitudes: ArrayLike, percentile: float = COLOUR_PERCENTILE) -> float:
    values = np.asarray(magnitudes)
    values = values[np.isfinite(values) & (values > 0)]
    return float(np.percentile(values, percentile)) if values.size else 1.0


def error_limits(misfits: Iterable[ArrayLike]) -> tuple[float, float]:
    """Of a logarithmic scale for each model's misfits: low enough that the best model's show."""
    misfits = list(misfits)
    worst = colour_limit(np.array(misfits))
    return min([worst / 10**ERROR_DECADES, *(colour_limit(each) / 10 for each in misfits)]), worst
