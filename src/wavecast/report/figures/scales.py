"""The axes, colour maps and limits that the figures and the page's browser share."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

SPEED_MAP, PRESSURE_MAP, ERROR_MAP = "viridis", "RdBu_r", "magma_r"
# The pressure is singular at the source: let that corner saturate, so that the waves show.
COLOUR_PERCENTILE = 99.0
SURVEY_PERCENTILE = 90.0  # the direct wave fills about a tenth of a survey's picture
ERROR_DECADES = 2.5


class Span(NamedTuple):
    """An axis of a picture, from its first node to its last."""

    label: str
    first: float
    last: float


def survey_span(noun: str, points: ArrayLike) -> Span:
    """For rows of (x, z): in m if they advance evenly along x or depth, and else numbered."""
    rows = np.asarray(points, float)
    for along, name in zip(rows.T, ("x", "depth"), strict=True):
        steps = np.diff(along)
        if steps.size and steps[0] and np.allclose(steps, steps[0]):
            return Span(f"{noun} {name} (m)", along[0], along[-1])
    return Span(f"{noun} number", 0, len(rows) - 1)


def colour_limit(magnitudes: ArrayLike, percentile: float = COLOUR_PERCENTILE) -> float:
    values = np.asarray(magnitudes)
    values = values[np.isfinite(values) & (values > 0)]
    return float(np.percentile(values, percentile)) if values.size else 1.0


def error_limits(misfits: Iterable[ArrayLike]) -> tuple[float, float]:
    """Of a logarithmic scale for each model's misfits: low enough that the best model's show."""
    misfits = list(misfits)
    worst = colour_limit(np.array(misfits))
    return min([worst / 10**ERROR_DECADES, *(colour_limit(each) / 10 for each in misfits)]), worst
