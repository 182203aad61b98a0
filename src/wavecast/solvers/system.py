"""The linear system of one medium.

In weak form, ∫ ∇p·∇v - ∫ k² p v - i ∮ k p v = load(v), the last integral along the absorbing
sides; a matched layer takes its place. Complex fields are held as grids of shape (2, rows, padded
columns): real, imaginary.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast import simd
from wavecast.simd import aligned_empty, at, inlined, lanes, routine, subroutine
from wavecast.solvers.banded import map_axes, map_line, padded_grids, subtract_mapped
from wavecast.solvers.discretisation import Discretisation, Operators, Quadrature
from wavecast.solvers.layer import block_matrices


class System(NamedTuple):
    """The matrix A, which is never assembled."""

    weights: NDArray[Any]  # ∫ k² cardinal, on the grid of nodes
    side_weights: NDArray[Any]  # ∮ k cardinal: the left side's nodes, the right's, the bottom's
    edge_matrices: NDArray[Any]  # the complex part of A, for each of the mesh's edges


def make_system(shared: Discretisation, speed: NDArray[np.floating], frequency: float) -> System:
    """For one (nz, nx) medium. Beside a matched layer, the sides' weights are those of k²."""
    grid = padded_grids(speed[None], shared.dtype)
    omega, layer = shared.dtype(2 * np.pi * frequency), shared.mesh.layer
    weights, sides, edges = _integrate(shared.quadrature, grid, speed.shape[1], omega, bool(layer))
    if not layer:
        return System(weights, sides, 1j * edges)
    corner_k = 2 * np.pi * frequency / speed[-1, [0, -1]].astype(float)
    return System(weights, sides, block_matrices(shared.mesh, edges, corner_k))


@routine
def _integrate(
    rule: Quadrature, speed: NDArray[Any], columns: int, omega: float, square_sides: bool
) -> Any:
    points, weights = rule.to_cell_points, rule.to_weights
    squares = map_axes(points[0], points[1], speed)
    for i in range(squares.shape[1]):
        row = at(squares, i * squares.shape[2])
        for j in range(points[1].rows):
            row[j] = (omega / row[j]) ** 2

    side_weights = np.empty(2 * weights[0].rows + weights[1].rows, speed.dtype)
    width, k = speed.shape[2], np.empty(max(squares.shape), speed.dtype)
    for side, (start, stride) in enumerate(
        ((0, width), (columns - 1, width), (speed.size - width, 1))
    ):
        axis = side // 2
        map_line(points[axis], at(speed, start), stride, at(k, 0))
        for j in range(points[axis].rows):
            k[j] = (omega / k[j]) ** 2 if square_sides else omega / k[j]
        map_line(weights[axis], at(k, 0), 1, at(side_weights, side * weights[0].rows))

    nodes, slots = rule.edge_basis.shape
    edges = np.empty((len(side_weights) // nodes, slots, slots), speed.dtype)
    for edge in range(len(edges)):
        for i in range(slots):
            for j in range(i + 1):
                entry = 0.0
                for q in range(nodes):
                    entry += (
                        side_weights[edge * nodes + q]
                        * rule.edge_basis[q, i]
                        * rule.edge_basis[q, j]
                    )
                edges[edge, i, j] = edges[edge, j, i] = -entry
    return map_axes(weights[0], weights[1], squares)[0], side_weights, edges


@subroutine
def residual_of(
    operators: Operators, system: System, load: NDArray[Any], field: NDArray[Any]
) -> NDArray[Any]:
    """load - A field, by a route that shares no step with the elimination."""
    residual = aligned_empty(load.shape, load.dtype)
    out, given, values, plane = at(residual, 0), at(load, 0), at(field, 0), load.size // 2
    for i in range(load.size):
        out[i] = given[i]
    subtract_mapped(operators.stiffness[0], operators.mass[1], field, residual)
    subtract_mapped(operators.mass[0], operators.stiffness[1], field, residual)
    places = operators.edge_places
    for edge in range(len(places)):
        for i in range(places.shape[1]):
            re, im = out[places[edge, i]], out[plane + places[edge, i]]
            for j in range(places.shape[1]):
                entry = system.edge_matrices[edge, i, j]
                x, y = values[places[edge, j]], values[plane + places[edge, j]]
                re = re - entry.real * x + entry.imag * y
                im = im - entry.real * y - entry.imag * x
            out[places[edge, i]], out[plane + places[edge, i]] = re, im
    add_scattering(operators, system, field, residual)
    return residual


@subroutine
def add_scattering(
    operators: Operators, system: System, field: NDArray[Any], load: NDArray[Any]
) -> None:
    """Add ∫ k² field v to a load, and clear the free surface, which takes none."""
    at_nodes = map_axes(operators.to_nodes[0], operators.to_nodes[1], field)
    multiply(at_nodes, system.weights, at_nodes)
    subtract_mapped(operators.from_nodes[0], operators.from_nodes[1], at_nodes, load)
    for j in range(load.shape[2]):
        load[0, 0, j] = load[1, 0, j] = 0


@inlined
def multiply(field: NDArray[Any], grid: NDArray[Any], out: NDArray[Any]) -> None:
    """A complex field times a real grid, entry by entry."""
    factors = at(grid, 0)
    for plane in range(2):
        values, products = at(field, plane * grid.size), at(out, plane * grid.size)
        for i in range(0, grid.size, lanes(factors)):
            simd.store(products, i, simd.load(values, i) * simd.load(factors, i))
