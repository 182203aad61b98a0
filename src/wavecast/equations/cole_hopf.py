"""Burgers' equation at high viscosity, with no steps in time.

If φ_t = ν φ_xx, then u = −2ν φ_x / φ solves u_t + (u² / 2)_x = ν u_xx (Hopf, 1950; Cole, 1951).
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy import fft

from wavecast.equations.grids import Array
from wavecast.equations.initial import gaussian_line

TOLERANCE = 1e-3


def burgers(
    generators: Iterable[Generator],
    *,
    cells: int,
    points: int,
    times: Sequence[float],
    viscosity: float,
) -> Iterator[tuple[Array]]:
    for rng in generators:
        u = solve_cole_hopf(gaussian_line(rng, cells), times, viscosity=viscosity)
        yield (u[:, :: cells // points],)


def solve_cole_hopf(u0: Array, times: Sequence[float], *, viscosity: float) -> Array:
    """From u0 with zero mean at x = i / cells on the unit circle, to shape (times, cells)."""
    cells = len(u0)
    k = 2 * np.pi * np.arange(cells // 2 + 1)
    potential = fft.irfft(np.append(0, fft.rfft(u0)[1:] / (1j * k[1:])), cells)
    spectrum = fft.rfft(np.exp((potential.min() - potential) / (2 * viscosity)))

    def at(time: float) -> Array:
        phi = spectrum * np.exp(-viscosity * time * k**2)
        return -2 * viscosity * fft.irfft(1j * k * phi, cells) / fft.irfft(phi, cells)

    # φ only grows smoother and flatter, so aliasing and cancellation are worst at the start.
    with np.errstate(divide="ignore", invalid="ignore"):
        if not abs(at(0) - u0).max() <= TOLERANCE * abs(u0).max():
            raise ValueError(
                f"The Cole–Hopf transform is not resolved on {cells} cells at viscosity "
                f"{viscosity:g}. Raise cells or viscosity; burgers_1d_nu1e-3 captures shocks."
            )
    return np.array([at(time) if time else u0 for time in times])
