"""Advection and Burgers' equation on a periodic line, by second-order upwind finite volumes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from wavecast.equations.finite_volumes import GHOSTS, limited_slope, march, next_step
from wavecast.equations.grids import Array, centres, stored_cells
from wavecast.equations.initial import sines
from wavecast.simd import kernel

_profile = partial(sines, highest=4, window_chance=0.1)


def advection(
    generators: Iterable[Generator],
    *,
    cells: int,
    points: int,
    times: Sequence[float],
    domain: Sequence[float],
    speed: float,
    scheme: str,
) -> Iterator[tuple[Array]]:
    """u_t + speed · u_x = 0."""
    x, stored = centres(cells, domain), stored_cells(cells, points)
    low, length = domain[0], domain[1] - domain[0]
    origins = low + (x[stored] - speed * np.array(times)[:, None] - low) % length
    for rng in generators:
        u0 = _profile(rng, domain)
        if scheme == "exact":
            yield (u0(origins),)
        else:
            yield (solve_scalar_law(u0(x), times, length=length, speed=speed, stored=stored),)


def burgers(
    generators: Iterable[Generator],
    *,
    cells: int,
    points: int,
    times: Sequence[float],
    domain: Sequence[float],
    viscosity: float,
) -> Iterator[tuple[Array]]:
    """u_t + (u² / 2)_x = viscosity · u_xx."""
    x, stored, length = centres(cells, domain), stored_cells(cells, points), domain[1] - domain[0]
    for rng in generators:
        u0 = _profile(rng, domain)(x)
        yield (solve_scalar_law(u0, times, length=length, viscosity=viscosity, stored=stored),)


def solve_scalar_law(
    u0: Array,
    times: Sequence[float],
    *,
    length: float = 1.0,
    speed: float | None = None,
    viscosity: float = 0.0,
    stored: slice = slice(None),
) -> Array:
    """Solve u_t + c u_x = viscosity · u_xx, where c is `speed`, or u itself if that is None.

    Args:
        u0: Values in the equal cells of one period, shape (cells,).

    Returns:
        Shape (times, stored cells).
    """
    u = np.pad(np.asarray(u0, float), GHOSTS)
    work, rates = np.empty((3, len(u))), np.empty(len(u0))
    linear, quadratic = (0.0, 1.0) if speed is None else (float(speed), 0.0)
    constants = (length / len(u0), linear, quadratic, float(viscosity))
    advance = partial(_advance, u, work, rates, rates.view(np.int64), *constants)
    return march(advance, u[GHOSTS:-GHOSTS][stored], times, "Lower cells, speed or viscosity.")


@kernel
def _advance(
    u: Array,
    work: Array,
    rates: Array,
    bits: Any,
    dx: float,
    linear: float,
    quadratic: float,
    viscosity: float,
    remaining: float,
) -> bool:
    """The flux is linear · u + quadratic · u² / 2, and one of the two factors is zero."""
    cells, per_dx, diffusion = len(rates), 1 / dx, viscosity / dx
    halfway, half_slope, flux = work[0], work[1], work[2]
    while True:
        for i in range(cells):
            rates[i] = (abs(linear + quadratic * u[i + GHOSTS]) + 2 * diffusion) * per_dx
        dt = next_step(remaining, rates, bits)
        if not dt > 0:
            return dt == 0
        remaining -= dt
        ratio = dt * per_dx
        for i in range(GHOSTS):
            u[i], u[cells + GHOSTS + i] = u[cells + i], u[GHOSTS + i]
        for i in range(cells + 2):
            before, here, after = u[i], u[i + 1], u[i + 2]
            slope = limited_slope(before, here, after)
            change = diffusion * (before - 2 * here + after) - (linear + quadratic * here) * slope
            halfway[i], half_slope[i] = here + 0.5 * ratio * change, 0.5 * slope
        for i in range(cells + 1):
            left, right = halfway[i] + half_slope[i], halfway[i + 1] - half_slope[i + 1]
            upwind = max(0.0, max(left, -right))  # Godunov's |u| on the face
            carried = linear * (left if linear > 0 else right) + 0.5 * quadratic * upwind * upwind
            flux[i] = carried - diffusion * (halfway[i + 1] - halfway[i])
        for i in range(cells):
            u[i + GHOSTS] -= ratio * (flux[i + 1] - flux[i])
