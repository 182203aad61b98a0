"""The random initial conditions and coefficients.

The sines and bumps follow PDEBench (Takamoto et al., 2022) and the Gaussian fields Li et al.
(2021). A generator makes the same draws whatever the grid.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, special

from wavecast.equations.grids import Array

# The published sines are periodic over the span of 1024 cells' centres, not over the domain.
PERIOD_FRACTION = 1023 / 1024
EDGE_WIDTH = 0.01
VORTICITY_MODES = 256
BUMPS, WIDEST_BUMP = 5, 0.5


def window(x: Array, position: float) -> Array:
    """A smooth box 0.45 long. As `position` goes from 0 to 1, it starts from 0.1 to 0.45."""
    left = 0.1 + 0.35 * position
    return (np.tanh((x - left) / EDGE_WIDTH) - np.tanh((x - left - 0.45) / EDGE_WIDTH)) / 2


def sines(
    rng: Generator, domain: Sequence[float], *, highest: int, window_chance: float
) -> Callable[[Array], Array]:
    """Two sines with wavenumbers from 1 to `highest`, at times rectified or windowed."""
    first, second = rng.integers(1, highest + 1, 2)
    wavenumbers = [first + second] if first == second else [first, second]
    amplitudes, phases = rng.random(2), rng.uniform(0, 2 * np.pi, 2)
    is_rectified, sign = rng.random() < 0.1, rng.choice([-1.0, 1.0])
    # In the published files one number decides both whether there is a window, and where.
    position = rng.random()
    unit = 2 * np.pi / (PERIOD_FRACTION * (domain[1] - domain[0]))

    def profile(x: Array) -> Array:
        u = np.zeros_like(x)
        for wavenumber, amplitude, phase in zip(wavenumbers, amplitudes, phases, strict=False):
            u += amplitude * np.sin(unit * wavenumber * x + phase)
        u = sign * (abs(u) if is_rectified else u)
        return u * window(x, position) if position < window_chance else u

    return profile


def gas(rng: Generator, x: Array, domain: Sequence[float]) -> Array:
    """Density, velocity and pressure, shape (3, len(x))."""
    state = np.array([sines(rng, domain, highest=3, window_chance=0.5)(x) for _ in range(3)])
    for values, least in ((state[0], 1.0), (state[2], 10.0)):
        span, floor = least * 10 ** rng.random(2)
        values[:] = floor + span * (values - values.min()) / np.ptp(values)
    return state


def gaussian_line(rng: Generator, cells: int) -> Array:
    """A draw of N(0, 625 (−Δ + 25)⁻²) without its mean, at x = i / cells on the unit circle."""
    k = np.arange(1, (cells + 1) // 2)
    spectrum = np.zeros(cells // 2 + 1, complex)
    noise = rng.standard_normal(2 * len(k)).view(complex)
    spectrum[k] = 25 / ((2 * np.pi * k) ** 2 + 25) * noise / np.sqrt(2)
    return fft.irfft(spectrum, cells, norm="forward")


def gaussian_torus(rng: Generator) -> Array:
    """Re Σ √2 · 7^1.5 (4π²|k|² + 49)^−1.25 (g + ig′) exp(2πi k·x) over k ≠ 0, on 256² nodes."""
    noise = rng.standard_normal((VORTICITY_MODES, 2 * VORTICITY_MODES)).view(complex)
    return fft.ifft2(_torus_amplitudes() * noise, norm="forward").real


@cache
def _torus_amplitudes() -> Array:
    k = 2 * np.pi * fft.fftfreq(VORTICITY_MODES, 1 / VORTICITY_MODES)
    amplitudes = np.sqrt(2) * 7**1.5 * (k[:, None] ** 2 + k**2 + 49) ** -1.25
    amplitudes[0, 0] = 0
    return amplitudes


def bumps(rng: Generator, x: Array) -> Array:
    """The sum of five bumps exp(−|r − c|² / s) on the grid x × x."""
    middles = rng.random((2, BUMPS, 1))
    widths = WIDEST_BUMP * (1 - rng.random((BUMPS, 1)))
    along_x, along_y = np.exp(-((x - middles) ** 2) / widths)
    return along_x.T @ along_y


@cache
def mean_of_bumps() -> float:
    """The expectation of `bumps`, averaged over the unit square."""
    nodes, weights = np.polynomial.legendre.leggauss(32)
    root = np.sqrt(WIDEST_BUMP) * (nodes + 1) / 2  # the integrand is smooth in √s
    along_axis = np.sqrt(np.pi) * root * special.erf(1 / root) + root**2 * np.expm1(-(root**-2))
    return float(BUMPS * weights @ (along_axis**2 * root) / np.sqrt(WIDEST_BUMP))


def permeability(rng: Generator, x: Array) -> Array:
    """1 where the bumps exceed their mean over all samples, and 0.1 elsewhere."""
    return np.where(bumps(rng, x) > mean_of_bumps(), 1.0, 0.1)


def rippled_level(rng: Generator, x: Array) -> Array:
    """A constant plus sines of random phase, which half of the samples window, on x × x."""
    k = np.array([-4, -3, -2, -1, 1, 2, 3, 4])
    waves: NDArray[np.complex128] = np.exp(2j * np.pi * np.outer(x, k))
    amplitudes = np.hypot(k[:, None], k) ** -0.5 * np.exp(2j * np.pi * rng.random((8, 8)))
    ripples = (waves @ amplitudes @ waves.T).imag
    ripples *= rng.uniform(0.01, 0.5) / abs(ripples).mean()
    level = rng.uniform(0.1, 10)
    if rng.random() < 0.5:
        ripples *= np.outer(window(x, rng.random()), window(x, rng.random()))
    return level + ripples
