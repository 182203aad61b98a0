"""The singular part S of a source's field, known in closed form, so that no mesh need resolve it.

With H_t the heat kernel of the rectangle, and κ the wavenumber at the source, Ewald's splitting

    S = ∫₀ᵀ exp(κ² t) H_t dt     gives     -(Δ + κ²) S = δ - exp(κ² T) H_T.

S has the logarithm of the Green's function, and vanishes a few widths 2√T away. The rest,
G - S, is smooth, and is what the mesh solves for. H_t is a product of one kernel for each axis,
made by images: a negative one in the free surface, and in an absorbing side a positive one
with a tail, here taken to fourth order in iκ.
"""

from typing import Any

import numpy as np
from scipy.special import erfc

from wavecast.solvers.schemes import Array, gauss

# Powers of iκ in an axis's kernel.
IMAGE_TERMS = 5
# Powers of κ² t in the exponential: enough for κ × width up to 3.
EXPONENTIAL_TERMS = 16
PAIRS_AT_ONCE = 2048
# So many widths from its centre, a Gaussian is below double precision's rounding.
FADED = 6.5


def has_images(sources: Array, times: Array, length: float, *, free_start: bool) -> Any:
    """Which sources an absorbing end of the axis mirrors by more than rounding."""
    distance = length - sources if free_start else np.minimum(sources, length - sources)
    return distance < FADED * 2 * np.sqrt(times.max())


def heat_kernel(
    positions: Array, source: Array, times: Array, length: float, *, free_start: bool
) -> Array:
    """(m, times, positions): coefficients of (iκ)^m in one axis's kernel; without images, one."""
    root = 2 * np.sqrt(times)[:, None]

    def gaussian(distance: Array) -> Array:
        return np.exp(-((distance / root) ** 2)) / (np.sqrt(np.pi) * root)

    def absorbed(distance: Array) -> Array:
        # The tail is 2iκ ∫ exp(iκy) gaussian(distance + y) dy; its terms are repeated integrals.
        terms = [2 * gaussian(distance), erfc(distance / root)]
        for m in range(1, IMAGE_TERMS - 1):
            terms.append((root**2 / 2 * terms[-2] - distance * terms[-1]) / m)
        return np.stack([terms[0] / 2, *terms[1:]])

    direct = gaussian(positions - source)
    if free_start:
        # With its image as one term, because the two nearly cancel for a shallow source.
        direct *= -np.expm1(-4 * positions * source / root**2)
    if not has_images(source, times, length, free_start=free_start).any():
        return direct[None]
    terms = absorbed(2 * length - positions - source)
    if not free_start:
        terms += absorbed(positions + source)
    terms[0] += direct
    return terms


def series(points: Array, sources: Array, extent: tuple[float, float], width: float) -> Array:
    """(pairs, n): S at each point from the source in the same row, in powers of iκ × width.

    Rows are (x, z) in m, and no point is at its source.
    """
    squares = ((points - sources) ** 2).sum(axis=1)
    coefficients = np.zeros((len(points), 2 * (IMAGE_TERMS - 1 + EXPONENTIAL_TERMS)))
    places, weights = gauss(10)
    for start in range(0, len(points), PAIRS_AT_ONCE):
        # Integrate in log t, a factor of e³ at a time, until the kernel has not reached a point.
        end, pairs = width**2 / 4, np.arange(start, min(start + PAIRS_AT_ONCE, len(points)))
        while len(pairs):
            times = end * np.exp(-3 * places)
            x, z = (
                _axis_kernels(points[pairs], sources[pairs], i, times, extent, width)
                for i in (0, 1)
            )
            ratios = -times[:, None] / width**2 / np.arange(1, EXPONENTIAL_TERMS)
            exponential = np.cumprod(np.column_stack([3 * weights * times, ratios]), axis=1)
            product = np.zeros((len(x) + len(z) - 1, len(times), len(pairs)))
            for m, term in enumerate(x):
                product[m : m + len(z)] += term * z
            sums = np.zeros((coefficients.shape[1], len(pairs)))
            for m, term in enumerate(product):
                sums[m : m + 2 * EXPONENTIAL_TERMS : 2] += exponential.T @ term
            coefficients[pairs] += sums.T
            end *= np.exp(-3)
            pairs = pairs[squares[pairs] < 100 * end]
    return coefficients


def _axis_kernels(
    points: Array,
    sources: Array,
    axis: int,
    times: Array,
    extent: tuple[float, float],
    width: float,
) -> Array:
    # On a grid or a line, most pairs repeat another's coordinates.
    distinct, which = np.unique(points[:, axis] + 1j * sources[:, axis], return_inverse=True)
    terms = heat_kernel(distinct.real, distinct.imag, times, extent[axis], free_start=axis == 1)
    return (terms / width ** np.arange(len(terms))[:, None, None]).take(which, axis=2)
