"""The singular part S of a source's field, known in closed form, so that no mesh need resolve it.

With H_t the heat kernel of the rectangle, and κ the wavenumber at the source, Ewald's splitting

    S = ∫₀ᵀ exp(κ² t) H_t dt     gives     -(Δ + κ²) S = δ - exp(κ² T) H_T.

S has the logarithm of the Green's function, and vanishes a few widths 2√T away. The rest,
G - S, is smooth, and is what the mesh solves for. H_t is a product of one kernel for each axis,
made by images: a negative one in the free surface, and in an absorbing side a positive one
with a tail, here taken to second order in iκ.
"""

import numpy as np
from scipy.special import erfc

from wavecast.solvers.schemes import Array, gauss

# Powers of iκ in an axis's kernel.
IMAGE_TERMS = 3


def heat_kernel(
    positions: Array, source: Array | float, times: Array, length: float, *, free_start: bool
) -> Array:
    """(IMAGE_TERMS, times, positions): coefficients of (iκ)^m in one axis's kernel."""
    root = 2 * np.sqrt(times)[:, None]

    def gaussian(distance: Array) -> Array:
        return np.exp(-((distance / root) ** 2)) / (np.sqrt(np.pi) * root)

    def absorbed(distance: Array) -> Array:
        image, tail = gaussian(distance), erfc(distance / root)
        return np.stack([image, tail, root**2 * image - distance * tail])

    terms = absorbed(2 * length - positions - source)
    if free_start:
        # As one term, because the two nearly cancel for a shallow source.
        terms[0] -= gaussian(positions - source) * np.expm1(-4 * positions * source / root**2)
    else:
        terms += absorbed(positions + source)
        terms[0] += gaussian(positions - source)
    return terms


def series(points: Array, sources: Array, extent: tuple[float, float], width: float) -> Array:
    """(pairs, n): S at each point from the source in the same row, in powers of iκ × width.

    Rows are (x, z) in m, and no point is at its source.
    """
    exponential_terms = 16  # enough for κ × width up to 4
    squares = ((points - sources) ** 2).sum(axis=1)
    coefficients = np.zeros((len(points), 2 * (IMAGE_TERMS - 1 + exponential_terms)))
    places, weights = gauss(10)
    # Integrate in log t, a factor of e³ at a time, until the kernel has not yet reached a point.
    end, pairs = width**2 / 4, np.arange(len(points))
    while len(pairs):
        times = end * np.exp(-3 * places)
        x, z = (
            heat_kernel(points[pairs, i], sources[pairs, i], times, extent[i], free_start=i == 1)
            / width ** np.arange(IMAGE_TERMS)[:, None, None]
            for i in (0, 1)
        )
        ratios = -times[:, None] / width**2 / np.arange(1, exponential_terms)
        exponential = np.cumprod(np.column_stack([3 * weights * times, ratios]), axis=1)
        for m in range(2 * IMAGE_TERMS - 1):
            product = sum(x[i] * z[m - i] for i in range(IMAGE_TERMS) if 0 <= m - i < IMAGE_TERMS)
            coefficients[pairs, m : m + 2 * exponential_terms : 2] += (
                np.transpose(product) @ exponential
            )
        end *= np.exp(-3)
        pairs = pairs[squares[pairs] < 100 * end]
    return coefficients
