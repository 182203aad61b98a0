"""Circulant embedding of a Matérn covariance, verified before it is used.

The torus takes the covariance summed over its periodic images. That circulant matrix has the
covariance's spectrum as eigenvalues, so none is negative, however long or smooth the field. The
torus is just wide enough for the images to have faded before they reach the grid.

Each wavenumber k_x is an independent process along z, which forgets faster the higher k_x is.
So only the lowest few need the whole padding in z, and each band of k_x has a period of its own.
"""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len

from wavecast.fields.matern import Array, Matern, falls, mix, spectra
from wavecast.fields.synthesis import Embedding

# Relative errors of the variogram: what the padding aims for, in turn, and what is accepted.
AIMED_ERRORS = (1e-3, 1e-4, 1e-5)
ALLOWED_ERROR = 5e-3
# Single-precision synthesis adds about 1e-13 to the variogram of a unit-variance field.
LEAST_VARIOGRAM = 1e-10
# What is affordable: these many, or this multiple of the grid's nodes if that is more.
MOST_MODES, LONGEST_PERIOD, GRID_MULTIPLE = 2**23, 2**15, 16
# Changing these three changes every sample.
FIRST_BAND, BAND_GROWTH = 8, 4
BLOCK_MODES = 2**16  # drawn and transformed at a time, to stay in cache


@lru_cache(maxsize=16)
def embed(shape: tuple[int, int], cells: tuple[float, float], smoothness: float) -> Embedding:
    """The embedding of a unit-variance field with correlation lengths `cells` along (z, x)."""
    matern = Matern.of(smoothness, *cells)
    if matern.variogram((2, 2)).ravel()[1:].min() < LEAST_VARIOGRAM:
        raise _too_long(shape, "neighbouring nodes would differ by little more than rounding")
    for aim in AIMED_ERRORS:
        embedding = Embedding(shape, _blocks(matern, shape, aim))
        if _largest_error(embedding, matern) <= ALLOWED_ERROR:
            return embedding
    raise _too_long(shape, f"no embedding gives their variogram within {ALLOWED_ERROR:.1%}")


def _largest_error(embedding: Embedding, matern: Matern) -> float:
    """The relative error of the variance, or of the variogram at its worst lag."""
    covariance = embedding.implied_covariance().ravel()
    variance, wanted = covariance[0], matern.variogram(embedding.shape).ravel()
    return max(abs((variance - covariance[1:]) / wanted[1:] - 1).max(), abs(variance - 1))


def _blocks(matern: Matern, shape: tuple[int, int], aim: float) -> list[NDArray[np.float32]]:
    nz, nx = shape
    period_x = _period(matern.weights, matern.widths_x, nx, aim)
    period_z = _period(matern.weights, matern.widths_z, nz, aim)
    if any(
        period > max(LONGEST_PERIOD, GRID_MULTIPLE * nodes)
        for period, nodes in ((period_z, nz), (period_x, nx))
    ):
        raise _too_long(shape, f"they need a torus of over {period_z:,} × {period_x:,} nodes")

    weights = matern.weights[:, None] * spectra(matern.widths_x, period_x)
    weights[:, [0, -1]] *= 2  # the real transform drops these rows' imaginary parts
    bands = []
    for band in _bands(weights):
        period_z = min(period_z, _period(band[:, 0], matern.widths_z, nz, aim))
        bands.append((band, period_z))
    modes = sum(band.shape[1] * period for band, period in bands)
    if modes > max(MOST_MODES, GRID_MULTIPLE * nz * nx):
        raise _too_long(shape, f"they need {modes:,} Fourier modes")

    blocks = []
    for band, period in bands:
        along_z, rows = spectra(matern.widths_z, period), max(8, BLOCK_MODES // period)
        for first in range(0, band.shape[1], rows):
            half = np.sqrt(mix(band[:, first : first + rows], along_z)).astype(np.float32)
            half[half < 1e-20] = 0  # far below rounding, and subnormal products are slow
            blocks.append(np.hstack([half, half[:, -2:0:-1]]))
    _restore_unit_variance(blocks)
    return blocks


def _bands(weights: Array) -> list[Array]:
    """Split the columns k_x into bands that grow geometrically."""
    edges = [0, FIRST_BAND]
    while edges[-1] * BAND_GROWTH < weights.shape[1] / 2:
        edges.append(edges[-1] * BAND_GROWTH)
    return [band for band in np.split(weights, edges[1:], axis=1) if band.size]


def _period(weights: Array, widths: Array, nodes: int, aim: float) -> int:
    """The least even, quickly transformed period that embeds a mixture of Gaussians on one axis.

    The longest lag suffers most, being nearest to an image: that may move its variogram by `aim`.
    """

    def variogram(lag: int) -> float:
        return float((weights * falls(widths, np.array([float(lag)]))[:, 0]).sum())

    enough = float(weights.sum()) - aim * variogram(nodes - 1)
    padding = bisect_left(range(2**30), enough, lo=1, key=variogram)
    return 2 * next_fast_len((nodes + padding) // 2, real=True)


def _restore_unit_variance(blocks: list[NDArray[np.float32]]) -> None:
    """The images also add a constant. Take it out of the mean, which no variogram sees."""
    blocks[0][0, 0] = 0
    rows = np.concatenate([np.square(block, dtype=float).sum(axis=1) for block in blocks])
    others = 2 * rows[1:-1].sum() + (rows[0] + rows[-1]) / 2
    blocks[0][0, 0] = np.sqrt(2 * max(0.0, 1 - others))


def _too_long(shape: tuple[int, int], reason: str) -> ValueError:
    return ValueError(
        f"lengths are too long for a {shape[0]} × {shape[1]} grid at this smoothness: {reason}. "
        "Shorten them. They are fractions of each side, not metres: 0.1 is a tenth of the side."
    )
