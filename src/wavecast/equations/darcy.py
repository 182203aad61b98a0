"""Darcy flow on the unit square: u_t = div(a ∇u) + f, or its steady state.

Five-point finite volumes, with arithmetic means of a on the faces. One sparse factorisation
gives both the steady state and, with no steps in time, what is left of the start.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.linalg import splu

from wavecast.equations.grids import Array, centres, stored_cells
from wavecast.equations.initial import permeability, rippled_level

# u is zero a whole cell from the last centre, as published, or half a cell away, on the wall.
BOUNDARY_WEIGHTS = {"ghost": 1.0, "wall": 2.0}
TOLERANCE, MOST_ITERATIONS = 1e-7, 80


def darcy(
    generators: Iterable[Generator],
    *,
    cells: int,
    points: int,
    source: float,
    time: float | str,
    boundary: str,
) -> Iterator[tuple[Array, Array]]:
    x, stored = centres(cells), stored_cells(cells, points)
    for rng in generators:
        a = permeability(rng, x)
        transient = None if time == "steady" else (rippled_level(rng, x), float(time))
        u = solve_darcy(a, source, boundary=boundary, transient=transient)
        yield a[stored, stored], u[stored, stored]


def solve_darcy(
    a: Array, source: Array | float, *, boundary: str, transient: tuple[Array, float] | None = None
) -> Array:
    """The steady u, or u at time t from `transient` = (u0, t). Arrays hold n × n cells."""
    matrix = _matrix(a, BOUNDARY_WEIGHTS[boundary])
    # A is positive definite, so it needs no pivoting. Its supernodes are too small for panels.
    inverse = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1).solve
    u = inverse(np.full(a.shape, source, float).ravel())
    if transient is not None:
        u0, time = transient
        u += _decayed(inverse, u0.ravel() - u, time, float(np.linalg.norm(u)))
    return u.reshape(a.shape)


def _matrix(a: Array, boundary_weight: float) -> sparse.csc_array:
    """A = −div(a ∇·)."""
    n = len(a)
    padded = np.pad(a, 1, "edge") * n**2
    across_x = (padded[:-1, 1:-1] + padded[1:, 1:-1]) / 2
    across_y = (padded[1:-1, :-1] + padded[1:-1, 1:]) / 2
    across_x[[0, -1]] *= boundary_weight
    across_y[:, [0, -1]] *= boundary_weight
    diagonal = (across_x[:-1] + across_x[1:] + across_y[:, :-1] + across_y[:, 1:]).ravel()
    across_y[:, -1] = 0  # the end of one row does not touch the start of the next
    next_x, next_y = -across_x[1:-1].ravel(), -across_y[:, 1:].ravel()[:-1]
    bands = [next_x, next_y, diagonal, next_y, next_x]
    return sparse.diags_array(bands, offsets=[-n, -1, 0, 1, n], format="csc")


def _decayed(inverse: Callable[[Array], Array], start: Array, time: float, scale: float) -> Array:
    """exp(−time · A) start, by Lanczos on A⁻¹, which finds the slowest modes first.

    It stops when two iterations together change little against `scale` plus the result's norm.
    """
    size = np.linalg.norm(start)
    if size == 0:
        return start
    basis = np.empty((MOST_ITERATIONS + 1, len(start)))
    basis[0] = start / size
    projected = np.zeros((MOST_ITERATIONS, MOST_ITERATIONS))
    weights = np.zeros((MOST_ITERATIONS, MOST_ITERATIONS))  # of the basis, at each iteration
    for last in range(MOST_ITERATIONS):
        known, vector = basis[: last + 1], inverse(basis[last])
        for _ in range(2):  # once leaves rounding errors that grow
            overlaps = known @ vector
            projected[last, : last + 1] += overlaps
            vector -= overlaps @ known
        lifetimes, modes = np.linalg.eigh(projected[: last + 1, : last + 1])
        weights[last, : last + 1] = size * modes @ (np.exp(-time / lifetimes) * modes[0])
        change = np.linalg.norm(weights[last] - weights[last - 2])
        is_settled = last > 2 and change <= TOLERANCE * (scale + np.linalg.norm(weights[last]))
        remainder = np.linalg.norm(vector)
        if is_settled or remainder <= 1e-12 * lifetimes[-1]:
            return weights[last, : last + 1] @ known
        basis[last + 1] = vector / remainder
    raise ValueError(f"At time {time:g}, too many fast modes are left to resolve. Raise time.")
