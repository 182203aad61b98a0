"""The Wasserstein-1 distance between two laws of fields, from samples: from above and from below.

Fields are (sample, channel, *nodes), and the cost of a move is its L² norm.
"""

from functools import reduce
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special
from scipy.optimize import linear_sum_assignment
from scipy.sparse.linalg import svds

from wavecast.analysis.bounds.norms import as_vectors

type Array = NDArray[Any]


class Matching(NamedTuple):
    """On average the estimate is above the distance; in many dimensions, by about the floor."""

    samples: int  # on each side
    estimate: float
    floor: float  # the same estimator between samples of one law
    floor_deviation: float  # the standard deviation of one such estimate


def empirical_distance(first: Array, second: Array) -> float:
    """Exactly, between equally many rows, at Euclidean cost."""
    if first.ndim != 2 or first.shape != second.shape or not len(first):
        raise ValueError(f"The samples must share one shape, not {first.shape} and {second.shape}.")
    centre = first.mean(0, dtype=np.float64)
    first, second = first - centre, second - centre
    squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    cost = np.sqrt(squares.clip(0))
    return float(cost[linear_sum_assignment(cost)].mean())


def matching(training: Array, other: Array) -> Matching:
    """Match `other` with each disjoint batch of `training`, and those batches in pairs.

    Both are rows, as `as_vectors` gives them. A single training sample has no floor.
    """
    count = min(len(other), max(len(training) // 2, 1))
    batches = np.split(training[: len(training) // count * count], len(training) // count)
    estimates = [empirical_distance(batch, other[:count]) for batch in batches]
    floors = [empirical_distance(*pair) for pair in zip(batches[::2], batches[1::2], strict=False)]
    return Matching(
        count,
        float(np.mean(estimates)),
        float(np.mean(floors)) if floors else np.nan,
        float(np.std(floors, ddof=1)) if len(floors) > 1 else np.nan,
    )


def distance_from_below(first: Array, second: Array, delta: float = 0.05) -> float:
    """A lower confidence limit of the distance between the laws, which has no floor.

    Any 1-Lipschitz f has E f(second) - E f(first) ≤ W₁. Half of the samples choose f, and the
    others estimate that gap. Welch's one-sided limit is too high with probability about `delta`.
    """
    if min(len(first), len(second)) < 4:
        return 0.0
    bands = _bands(first.shape[1:])
    spectra = [_spectrum(fields) for fields in (first, second)]
    # Windows of a velocity model come in order of place, so the halves are drawn at random.
    generator = np.random.default_rng(0)
    halves = [np.array_split(generator.permutation(len(rows)), 2) for rows in spectra]
    values, gaps = [np.zeros(len(held_out)) for _, held_out in halves], []
    for band in bands:
        parts = [rows[:, band].astype(np.float64) for rows in spectra]
        gap, features = _band_feature(parts, [chosen for chosen, _ in halves])
        gaps.append(gap)
        for value, feature, (_, held_out) in zip(values, features, halves, strict=True):
            value += gap * feature[held_out]
    # The bands are orthogonal, so a unit combination of their features is 1-Lipschitz.
    length = float(np.linalg.norm(gaps))
    return max(0.0, _least_gap(values[0], values[1], delta) / length) if length else 0.0


def weak_deviation(rows: Array) -> float:
    """Theorem 7.6's Σ: the largest standard deviation along any direction."""
    centred = rows - rows.mean(0)
    if min(rows.shape) < 2 or not centred.any():
        return float(np.linalg.norm(centred)) / sqrt(max(len(rows) - 1, 1))
    largest = svds(centred, k=1, return_singular_vectors=False, random_state=0)
    return float(largest[0]) / sqrt(len(rows) - 1)


def _spectrum(fields: Array) -> Array:
    return as_vectors(fft.dctn(fields, axes=range(2, fields.ndim), norm="ortho"))


def _bands(shape: tuple[int, ...]) -> list[Array]:
    """The flat places of the cosines that share a channel, and an octave along each axis."""
    channels, *sides = shape
    octaves = [np.ceil(np.log2(np.arange(1, side + 1))).astype(int) for side in sides]
    labels = reduce(lambda a, b: np.add.outer(a * (b[-1] + 1), b), octaves, np.arange(channels))
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _band_feature(parts: list[Array], chosen: list[Array]) -> tuple[float, list[Array]]:
    """The better of two 1-Lipschitz features on the chosen rows: its gap there, and its values.

    One sees a shift of the mean, and the other a change of spread.
    """
    first, second = (part[rows] for part, rows in zip(parts, chosen, strict=True))
    centre = first.mean(0)
    shift = second.mean(0) - centre
    # Noise alone lengthens the shift, by about so much.
    noise = sum(rows.var(0, ddof=1).sum() / len(rows) for rows in (first, second))
    moved = sqrt(max(float(shift @ shift - noise), 0.0))
    radii = [np.linalg.norm(part - centre, axis=1) for part in parts]
    widened = float(radii[1][chosen[1]].mean() - radii[0][chosen[0]].mean())
    if moved > abs(widened):
        return moved, [part @ shift / np.linalg.norm(shift) for part in parts]
    return widened, radii


def _least_gap(first: Array, second: Array, delta: float) -> float:
    variances = np.array([values.var(ddof=1) / len(values) for values in (first, second)])
    gap = float(second.mean() - first.mean())
    if not variances.any():
        return gap
    freedom = 1 / ((variances / variances.sum()) ** 2 / [len(first) - 1, len(second) - 1]).sum()
    return gap - float(special.stdtrit(freedom, 1 - delta)) * sqrt(variances.sum())
