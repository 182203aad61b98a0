"""Gaussian fields from the amplitudes of their Fourier modes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft


@dataclass(frozen=True)
class Embedding:
    """A stationary Gaussian field of shape (nz, nx), as the corner of a periodic one.

    `blocks` hold consecutive rows k_x = 0 … period_x / 2. Element [k_x, k_z] multiplies a standard
    complex normal number. A block's width is its own period along z, and its rows are even in k_z.
    """

    shape: tuple[int, int]
    blocks: list[NDArray[np.float32]]

    def draw(self, entropy: np.random.SeedSequence) -> NDArray[np.float32]:
        bits = np.random.PCG64DXSM(entropy)
        return self.transform(complex_normals(bits, block) for block in self.blocks)

    def transform(self, modes: Iterable[NDArray[np.complex64]]) -> NDArray[np.float32]:
        """The field with these Fourier coefficients, given block by block and overwritten."""
        nz, nx = self.shape
        by_depth = np.empty((nz, sum(map(len, self.blocks))), np.complex64)
        first = 0
        for block in modes:
            # Cropping between the two transforms spares the second one the padding.
            columns = fft.ifft(block, norm="forward", overwrite_x=True, workers=1)[:, :nz]
            by_depth[:, first : first + len(block)] = columns.T
            first += len(block)
        return fft.irfft(by_depth, norm="forward", workers=1)[:, :nx]

    def implied_covariance(self) -> NDArray[np.float64]:
        """The covariance of `draw` at each lag (z, x) of the grid, rounding aside."""
        nz, nx = self.shape
        halves = (block[:, : block.shape[1] // 2 + 1].astype(float) for block in self.blocks)
        rows = np.vstack([_cosine_sums(half**2, nz) for half in halves])
        rows[[0, -1]] /= 2  # the real transform drops their imaginary parts
        return _cosine_sums(rows.T, nx)


def _cosine_sums(half_spectra: NDArray[np.float64], lags: int) -> NDArray[np.float64]:
    """The first lags of each row's inverse transform, for rows that are half of an even one."""
    period, lag = 2 * (half_spectra.shape[1] - 1), np.arange(lags)
    return fft.dct(half_spectra, type=1, workers=1)[:, np.minimum(lag, period - lag)]


def complex_normals(
    bits: np.random.BitGenerator, amplitudes: NDArray[np.float32]
) -> NDArray[np.complex64]:
    """amplitudes · w, with E|w|² = 1, by the Box–Muller transform.

    Whole-array single-precision functions make this several times faster than NumPy's ziggurat.
    """
    words = bits.random_raw(amplitudes.size)
    radius, angle = words.view(np.int32).reshape(2, *amplitudes.shape).astype(np.float32)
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
