"""The Whittle–Matérn covariance, held as a mixture of Gaussians.

    C(r) = 2^(1−ν) / Γ(ν) · s^ν K_ν(s) = E[exp(−r² / u)],   s = 2√ν r,   u ~ Gamma(ν, 1/ν).

The Bessel form overflows for large ν, and 1 − C cancels at short lags. The mixture does neither,
and each of its terms is a product over the axes, with a positive spectrum in closed form.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

# Terms that weigh under exp(−36) of the heaviest are lost in double precision.
NEGLIGIBLE_LOG_WEIGHT = 36.0
# Below u = exp(−60) a term is white noise on any grid.
LOWEST_LOG_SCALE = -60.0
# Beyond these, the field is white noise or has the Gaussian covariance to ten digits.
SMOOTHNESS_LIMITS = (1e-12, 1e12)


@dataclass(frozen=True)
class Matern:
    """C(j) = Σ weights · exp(−(j_z / widths_z)² − (j_x / widths_x)²) at a lag of j cells."""

    weights: Array
    widths_z: Array
    widths_x: Array

    @classmethod
    def of(cls, smoothness: float, cells_z: float, cells_x: float) -> Self:
        """The covariance with smoothness ν and these correlation lengths, in cells."""
        nu = float(np.clip(smoothness, *SMOOTHNESS_LIMITS))
        depth = NEGLIGIBLE_LOG_WEIGHT / nu
        span = depth + np.sqrt(2 * depth)
        # The trapezoidal rule in log u converges exponentially: this step gives seven digits.
        step = 0.55 / np.sqrt(1 + nu)
        log_u = np.arange(max(-span, LOWEST_LOG_SCALE), np.log1p(span) + step, step)
        weights = np.exp(-nu * (np.expm1(log_u) - log_u))
        weights[0] /= -np.expm1(-nu * step)  # takes in the geometric tail of narrower terms
        widths = np.exp(log_u / 2)
        return cls(weights / weights.sum(), cells_z * widths, cells_x * widths)

    def variogram(self, shape: tuple[int, int]) -> Array:
        """1 − C at each lag (z, x) of a grid."""
        fall_z = falls(self.widths_z, np.arange(float(shape[0])))
        fall_x = falls(self.widths_x, np.arange(float(shape[1])))
        weights = self.weights[:, None]
        return (weights * fall_z).sum(axis=0)[:, None] + mix(weights * (1 - fall_z), fall_x)


def mix(rows: Array, columns: Array) -> Array:
    """rowsᵀ · columns. Not by BLAS, whose last bits may change with the number of threads."""
    return np.einsum("qi,qj->ij", rows, columns)


def falls(widths: Array, lags: Array) -> Array:
    """1 − exp(−(lag / width)²), a row a width."""
    return -np.expm1(-((lags / widths[:, None]) ** 2))


def spectra(widths: Array, period: int) -> Array:
    """Σ_j exp(−(j / width)² − 2πi j k / period) / period for k up to period / 2, a row a width.

    These are the variances of the Fourier modes of a Gaussian summed over its periodic images.
    Narrow ones are summed directly and wide ones by Poisson's formula, so that none is negative.
    """
    frequencies = np.fft.rfftfreq(period)
    is_narrow = widths < 0.6  # on either side, seven terms reach rounding error
    narrow, wide = widths[is_narrow, None], widths[~is_narrow, None]
    sums = np.empty((len(widths), len(frequencies)))
    sums[is_narrow] = sum(
        _bell(j / narrow) * np.cos(2 * np.pi * j * frequencies) for j in range(-3, 4)
    )
    sums[~is_narrow] = sum(
        np.sqrt(np.pi) * wide * _bell(np.pi * wide * (frequencies + j)) for j in range(-3, 4)
    )
    return sums / period


def _bell(x: Array) -> Array:
    """exp(−x²), with a floor that keeps products of two clear of slow subnormal numbers."""
    return np.exp(-np.minimum(x**2, 200.0))
