"""An ideal gas on a line with open ends, by MUSCL–Hancock finite volumes and the HLLC flux.

The published viscosities, 1e-8, are about a millionth of the scheme's own at a shock, so these are
Euler's equations: ρ_t + (ρu)_x = 0, (ρu)_t + (ρu² + p)_x = 0 and E_t + ((E + p) u)_x = 0, with
E = p / (γ − 1) + ρu² / 2.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import sqrt
from typing import Any

import numpy as np
from numpy.random import Generator

from wavecast.equations.finite_volumes import GHOSTS, limited_slope, march, next_step
from wavecast.equations.grids import Array, centres, stored_cells
from wavecast.equations.initial import gas
from wavecast.simd import inlined, kernel

type Triple = tuple[float, float, float]


def compressible_flow(
    generators: Iterable[Generator],
    *,
    cells: int,
    points: int,
    times: Sequence[float],
    domain: Sequence[float],
) -> Iterator[Array]:
    x, stored = centres(cells, domain), stored_cells(cells, points)
    for rng in generators:
        yield solve_euler(gas(rng, x, domain), times, length=domain[1] - domain[0], stored=stored)


def solve_euler(
    start: Array,
    times: Sequence[float],
    *,
    length: float = 1.0,
    gamma: float = 5 / 3,
    stored: slice = slice(None),
) -> Array:
    """Density, velocity and pressure, from shape (3, cells) to (3, times, stored cells)."""
    rho, u, p = start
    conserved = np.array([rho, rho * u, p / (gamma - 1) + rho * u**2 / 2], float)
    primitive, *work = np.empty((4, 3, len(rho) + 2 * GHOSTS))
    rates = np.empty(len(rho))
    arrays = (conserved, primitive, *work, rates, rates.view(np.int64))
    advance = partial(_advance, *arrays, length / len(rho), gamma)
    advice = "Density and pressure must stay above zero."
    return march(advance, primitive[:, GHOSTS:-GHOSTS][:, stored], times, advice).swapaxes(0, 1)


@kernel
def _advance(
    conserved: Array,
    primitive: Array,
    low_face: Array,
    high_face: Array,
    flux: Array,
    rates: Array,
    bits: Any,
    dx: float,
    gamma: float,
    remaining: float,
) -> bool:
    cells, per_dx = len(rates), 1 / dx
    while True:
        for i in range(cells):
            rho, momentum, energy = _read(conserved, i)
            volume = 1 / max(rho, 0.0)
            u = momentum * volume
            p = (gamma - 1) * (energy - 0.5 * momentum * u)
            _write(primitive, i + GHOSTS, rho, u, p)
            rates[i] = (abs(u) + sqrt(gamma * p * volume)) * per_dx
        dt = next_step(remaining, rates, bits)
        if not dt > 0:
            return dt == 0
        remaining -= dt
        ratio = dt * per_dx
        for row in range(3):
            for i in range(GHOSTS):
                primitive[row, i] = primitive[row, GHOSTS]
                primitive[row, cells + GHOSTS + i] = primitive[row, cells + GHOSTS - 1]
            for i in range(cells + 2):
                slope = limited_slope(
                    primitive[row, i], primitive[row, i + 1], primitive[row, i + 2]
                )
                flux[row, i] = 0.5 * slope  # free until the fluxes are found
        for i in range(cells + 2):
            rho, u, p = _read(primitive, i + 1)
            d_rho, d_u, d_p = _read(flux, i)
            rho, u, p = (
                rho - ratio * (u * d_rho + rho * d_u),
                u - ratio * (u * d_u + d_p / rho),
                p - ratio * (u * d_p + gamma * p * d_u),
            )
            _write(low_face, i, rho - d_rho, u - d_u, p - d_p)
            _write(high_face, i, rho + d_rho, u + d_u, p + d_p)
        for i in range(cells + 1):
            mass, momentum, energy = _hllc(_read(high_face, i), _read(low_face, i + 1), gamma)
            _write(flux, i, mass, momentum, energy)
        for row in range(3):
            for i in range(cells):
                conserved[row, i] -= ratio * (flux[row, i + 1] - flux[row, i])


@inlined
def _read(rows: Array, i: int) -> Triple:
    return rows[0, i], rows[1, i], rows[2, i]


@inlined
def _write(rows: Array, i: int, first: float, second: float, third: float) -> None:
    rows[0, i], rows[1, i], rows[2, i] = first, second, third


@inlined
def _hllc(left: Triple, right: Triple, gamma: float) -> Triple:
    """Toro's HLLC flux between two states (ρ, u, p), with Davis's wave speeds."""
    (rho_l, u_l, p_l), (rho_r, u_r, p_r) = left, right
    c_l, c_r = sqrt(gamma * p_l / rho_l), sqrt(gamma * p_r / rho_r)
    s_l, s_r = min(u_l - c_l, u_r - c_r), max(u_l + c_l, u_r + c_r)
    m_l, m_r = rho_l * (s_l - u_l), rho_r * (s_r - u_r)
    contact = (p_r - p_l + m_l * u_l - m_r * u_r) / (m_l - m_r)
    if contact >= 0:
        rho, u, p, m, s, crossing = rho_l, u_l, p_l, m_l, s_l, min(s_l, 0.0)
    else:
        rho, u, p, m, s, crossing = rho_r, u_r, p_r, m_r, s_r, max(s_r, 0.0)
    energy = p * (1 / (gamma - 1)) + 0.5 * rho * u * u
    # The jump in each conserved quantity across the outer wave has this factor.
    jump = crossing * (contact - u) / (s - contact)
    return (
        rho * (u + jump),
        rho * u * u + p + jump * rho * s,
        (energy + p) * u + jump * (energy + p + m * contact),
    )
