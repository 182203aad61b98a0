"""Circulant embedding: a stationary field on a grid, as the corner of one on a larger torus.

The torus takes the covariance summed over its periodic images. That circulant matrix has the
covariance's spectrum as eigenvalues, so none is negative, however long or smooth the field. The
torus is just wide enough for the images to have faded before they reach the grid.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from wavecast.fields.matern import Array, Matern

# Relative errors of the variogram: what the padding aims for, and what is never exceeded.
AIMED_ERROR = 1e-3
ALLOWED_ERROR = 5e-3
# The variogram that single-precision synthesis adds to a field of unit variance.
ROUNDING_VARIOGRAM = 1e-13
# A torus may always have this many nodes, and more around a large grid.
AFFORDABLE_NODES = 2**25
AFFORDABLE_NODES_PER_GRID_NODE = 32
# Modes drawn and transformed at a time, to stay in cache. Changing it changes every sample.
BLOCK_MODES = 2**15


@dataclass(frozen=True)
class Embedding:
    """Draws zero-mean, unit-variance Gaussian fields of shape (nz, nx).

    `amplitudes[k_x, k_z]`, for k_x ≥ 0, multiplies a standard complex normal number.
    """

    shape: tuple[int, int]
    amplitudes: NDArray[np.float32]

    @property
    def torus(self) -> tuple[int, int]:
        """Nodes along z and x."""
        return self.amplitudes.shape[1], 2 * (len(self.amplitudes) - 1)

    def draw(self, entropy: np.random.SeedSequence) -> NDArray[np.float32]:
        bits = np.random.SFC64(entropy)
        (nz, nx), (period_z, period_x) = self.shape, self.torus
        rows = max(1, BLOCK_MODES // period_z)
        by_depth = np.empty((nz, len(self.amplitudes)), np.complex64)
        for first in range(0, len(self.amplitudes), rows):
            modes = _complex_normals(bits, self.amplitudes[first : first + rows])
            # Cropping between the two transforms spares the second one the padding.
            column = fft.ifft(modes, norm="forward", overwrite_x=True, workers=1)
            by_depth[:, first : first + rows] = column[:, :nz].T
        return fft.irfft(by_depth, period_x, norm="forward", workers=1)[:, :nx]

    def implied_covariance(self) -> Array:
        """The exact covariance of `draw` at each lag (z, x) of the grid."""
        nz, nx = self.shape
        variances = self.amplitudes[:, : self.torus[0] // 2 + 1].astype(float) ** 2
        variances[[0, -1]] /= 2
        return _cosine_sums(_cosine_sums(variances, nz).T, nx)


@lru_cache(maxsize=4)
def embed(shape: tuple[int, int], cells: tuple[float, float], smoothness: float) -> Embedding:
    """The verified embedding of a Matérn field with correlation lengths `cells` along (z, x)."""
    matern = Matern.of(smoothness, *cells)
    affordable = max(AFFORDABLE_NODES, AFFORDABLE_NODES_PER_GRID_NODE * shape[0] * shape[1])
    periods = np.array(shape) - 1 + _padding(matern, shape, affordable)
    while periods.prod() <= affordable:
        wanted = matern.variogram(np.arange(float(shape[0])), np.arange(float(shape[1])))
        wanted[0, 0] = 1.0  # lag 0 stands for the variance
        if wanted.min() * AIMED_ERROR < ROUNDING_VARIOGRAM:
            break
        embedding = Embedding(shape, _amplitudes(matern, periods))
        covariance = embedding.implied_covariance()
        implied = covariance[0, 0] - covariance
        implied[0, 0] = covariance[0, 0]
        if abs(implied / wanted - 1).max() <= ALLOWED_ERROR:
            return embedding
        periods *= 1.25
    raise ValueError(
        f"lengths are too long for a {shape[0]} × {shape[1]} grid at smoothness {smoothness:g}: "
        f"no torus of at most {affordable:,} nodes gives their covariance in single precision. "
        "Shorten them. They are fractions of each side, not metres: 0.1 is a tenth of the side."
    )


def _padding(matern: Matern, shape: tuple[int, int], longest: float) -> Array:
    """Cells along (z, x) after which the nearest image barely moves the longest lag's variogram."""
    distances, origin = np.geomspace(1.0, longest, 1000), np.zeros(1)
    lags_z, lags_x = (np.append(distances, nodes - 1) for nodes in shape)
    along_axes = matern.variogram(lags_z, origin)[:, 0], matern.variogram(origin, lags_x)[0]
    return np.array(
        [
            distances[1 - variogram[:-1] < AIMED_ERROR * variogram[-1]].min(initial=longest)
            for variogram in along_axes
        ]
    )


def _amplitudes(matern: Matern, periods: Array) -> NDArray[np.float32]:
    """Amplitudes on the smallest even, fast-to-transform torus of at least these periods."""
    half_z, half_x = (fft.next_fast_len(int(np.ceil(period / 2)), real=True) for period in periods)
    variances = matern.spectrum(np.linspace(0, 0.5, half_z + 1), np.linspace(0, 0.5, half_x + 1))
    variances /= 4 * half_z * half_x
    # The images also add a constant. Take it out of the mean, which no variogram sees.
    variances[0, 0] = 0.0
    variances[0, 0] = max(0.0, 1 - _cosine_sums(_cosine_sums(variances, 1).T, 1).item())
    variances[:, [0, -1]] *= 2  # the real transform drops these columns' imaginary parts
    quadrant = np.sqrt(variances, out=variances).T.astype(np.float32, order="C")
    quadrant[quadrant < 1e-20] = 0  # far below rounding, and subnormal products are slow
    return np.hstack([quadrant, quadrant[:, -2:0:-1]])


def _cosine_sums(half_spectra: Array, lags: int) -> Array:
    """The first lags of each row's inverse transform, for rows that are half of an even one."""
    period, lag = 2 * (half_spectra.shape[1] - 1), np.arange(lags)
    return fft.dct(half_spectra, type=1, workers=1)[:, np.minimum(lag, period - lag)]


def _complex_normals(
    bits: np.random.BitGenerator, amplitudes: NDArray[np.float32]
) -> NDArray[np.complex64]:
    """amplitudes · w, with E|w|² = 1, by the Box–Muller transform.

    Whole-array single-precision functions make this several times faster than NumPy's ziggurat.
    """
    words = bits.random_raw(amplitudes.size).view(np.int32).reshape(2, *amplitudes.shape)
    radius, angle = words.astype(np.float32)
    np.abs(radius, out=radius)
    radius += 0.5
    np.divide(2.0**31, radius, out=radius)
    np.sqrt(np.log(radius, out=radius), out=radius)
    radius *= amplitudes
    angle *= np.pi / 2**31
    normals = np.empty(amplitudes.shape, np.complex64)
    np.multiply(np.cos(angle), radius, out=normals.real)
    np.multiply(np.sin(angle), radius, out=normals.imag)
    return normals
