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

    def variogram(self, lags_z: Array, lags_x: Array) -> Array:
        """1 − C at each pair of lags, in cells: shape (len(lags_z), len(lags_x))."""
        fall_z = -np.expm1(-((lags_z / self.widths_z[:, None]) ** 2))
        fall_x = -np.expm1(-((lags_x / self.widths_x[:, None]) ** 2))
        along_z = np.einsum("q,qz->z", self.weights, fall_z)
        return along_z[:, None] + self._mix(1 - fall_z, fall_x)

    def spectrum(self, frequencies_z: Array, frequencies_x: Array) -> Array:
        """Σ_j C(j) exp(−2πi f·j) over the infinite grid, for f from 0 to ½ cycle a cell."""
        return self._mix(
            _gaussian_spectra(self.widths_z, frequencies_z),
            _gaussian_spectra(self.widths_x, frequencies_x),
        )

    def _mix(self, along_z: Array, along_x: Array) -> Array:
        # Not a BLAS product, whose last bits may change with the number of threads.
        return np.einsum("qz,qx->zx", self.weights[:, None] * along_z, along_x)


def _gaussian_spectra(widths: Array, frequencies: Array) -> Array:
    """Σ_j exp(−(j / width)² − 2πi f j), a row a width: directly, or by Poisson summation."""
    is_narrow = widths < 0.6  # on either side, seven terms reach rounding error
    narrow, wide = widths[is_narrow, None], widths[~is_narrow, None]
    spectra = np.empty((len(widths), len(frequencies)))
    spectra[is_narrow] = sum(
        _bell(j / narrow) * np.cos(2 * np.pi * j * frequencies) for j in range(-3, 4)
    )
    spectra[~is_narrow] = sum(
        np.sqrt(np.pi) * wide * _bell(np.pi * wide * (frequencies + j)) for j in range(-3, 4)
    )
    return spectra


def _bell(x: Array) -> Array:
    """exp(−x²), with a floor that keeps products of two clear of slow subnormal numbers."""
    return np.exp(-np.minimum(x**2, 200.0))
