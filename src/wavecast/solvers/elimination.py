"""Multifrontal A = Uᵀ D U of a complex symmetric matrix, U unit upper triangular.

There is no pivot search, so every sample takes the same dense steps. A pivot vanishes when the
frequency is a resonance of the part already eliminated; it is then replaced by a small number,
and the caller's residual check and refinement remove the effect.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import Pointer, at, inlined, keep, kernel, lanes, load, store, zeros
from wavecast.solvers import dissection as d
from wavecast.solvers.condensation import ElementTables, condense, lane_view
from wavecast.solvers.mesh import Indices
from wavecast.solvers.products import (
    TILE,
    View,
    corner,
    set_scaled_row,
    subtract_product,
    subtract_row_product,
    transposed,
)
from wavecast.solvers.system import System

# Pivots applied to the rest of a front at once: a strip of this many rows stays in the L1 cache.
PANEL = 96
# Rows of the rest that they are applied to at once, whose multipliers stay in the L2 cache.
BAND = 128


class Factors(NamedTuple):
    tree: d.Dissection
    tables: ElementTables
    rows: NDArray[Any]  # of U, front by front
    element_rows: NDArray[Any]  # of U, as `condensation` keeps them
    inverse_pivots: NDArray[Any]  # the fronts' 1 / D, real and imaginary, by place in the grid
    work: NDArray[Any]  # free between calls
    element_work: NDArray[Any]  # likewise


@inlined
def front_view(buffer: NDArray[Any], front: Pointer, where: int) -> View:
    """The rows of a front in the work space (FRONT_AT) or among the factors (FACTOR_AT)."""
    width, planes = front[d.WIDTH], front[d.PLANES]
    return View(at(buffer, front[where]), width * planes, 1, width * (planes - 1))


@kernel
def eliminate(factors: Factors, system: System, edge_slots: Indices, smallest_pivot: float) -> None:
    """Fill in the factors."""
    tree, tables, work = factors.tree, factors.tables, factors.work
    columns, scratch = tree.fronts.shape[1], at(factors.element_work, 0)
    for index in range(len(tree.fronts)):
        front = at(tree.fronts, index * columns)
        size, pivots, listed = front[d.SIZE], front[d.PIVOTS], front[d.LISTED_AT]
        matrix = front_view(work, front, d.FRONT_AT)
        if front[d.ELEMENT] >= 0:
            group, lane = divmod(front[d.ELEMENT], lanes(scratch))
            if lane == 0:
                rows = at(factors.element_rows, 0)
                condense(group, tables, system.weights, smallest_pivot, scratch, rows)
            matrix = lane_view(scratch, tables, 0, lane)
        elif front[d.EDGE] >= 0:
            for i in range(size):
                for j in range(i, size):
                    entry = system.edge_matrices[front[d.EDGE], edge_slots[i], edge_slots[j]]
                    matrix.data[i * matrix.row + j] = entry.real
                    matrix.data[i * matrix.row + matrix.imag + j] = entry.imag
        else:
            upper, own = front_view(factors.rows, front, d.FACTOR_AT), at(tree.unknowns, listed)
            _eliminate(
                matrix, upper, size, pivots, smallest_pivot, own, at(factors.inverse_pivots, 0)
            )
        if front[d.PARENT] >= 0:
            parent = at(tree.fronts, front[d.PARENT] * columns)
            total = front_view(work, parent, d.FRONT_AT)
            if front[d.FIRST_CHILD]:
                _clear(total, parent[d.SIZE])
            rest, targets = corner(matrix, pivots, pivots), at(tree.targets, listed + pivots)
            if front[d.ELEMENT] >= 0 or front[d.EDGE] >= 0:
                _add_leaf(total, rest, size - pivots, targets)
            else:
                _add_runs(total, rest, size - pivots, targets, at(tree.runs, listed + pivots))


@inlined
def _clear(matrix: View, size: int) -> None:
    """Zero the upper triangle, and the entries below it that whole vectors sweep over."""
    step, zero = lanes(matrix.data), zeros(matrix.data)
    for j in range(0, size, step):
        for i in range(min(size, j + 2 * step)):
            store(matrix.data, i * matrix.row + j, zero)
            if matrix.imag:
                store(matrix.data, i * matrix.row + matrix.imag + j, zero)


@inlined
def _eliminate(
    matrix: View,
    upper: View,
    size: int,
    pivots: int,
    smallest_pivot: float,
    unknowns: Pointer,
    inverse_pivots: Pointer,
) -> None:
    """Turn the first rows into those of D U, and the rest into the Schur complement."""
    step, lower = lanes(matrix.data), transposed(upper)
    for panel in range(0, pivots, PANEL):
        end = min(panel + PANEL, pivots)
        for tile in range(panel, end, TILE):
            rows, j = min(TILE, end - tile), tile & -step
            if tile > panel:
                a, b = corner(lower, tile, panel), corner(matrix, panel, j)
                subtract_product(corner(matrix, tile, j), a, b, rows, size - j, tile - panel)
            for k in range(tile, tile + rows):
                j = k & -step
                row, scaled = corner(matrix, k, j), corner(upper, k, j)
                a, b = corner(lower, k, tile), corner(matrix, tile, j)
                subtract_row_product(row, a, b, size - j, k - tile)
                inverse = at(inverse_pivots, 2 * unknowns[k])
                _invert(inverse, corner(matrix, k, k), smallest_pivot)
                set_scaled_row(scaled, row, inverse[0], inverse[1], size - j)
                # Zeros up to the diagonal let the substitutions use whole vectors.
                store(scaled.data, 0, keep(load(scaled.data, 0), k - j + 1, step))
                if upper.imag:
                    store(
                        scaled.data,
                        upper.imag,
                        keep(load(scaled.data, upper.imag), k - j + 1, step),
                    )
        for i in range(end, size, BAND):
            for j in range(i & -step, size, step):
                a, b = corner(lower, i, panel), corner(matrix, panel, j)
                rows = min(size, j + step, i + BAND) - i
                subtract_product(corner(matrix, i, j), a, b, rows, step, end - panel)


@inlined
def _invert(inverse: Pointer, pivot: View, smallest: float) -> None:
    re = pivot.data[0]
    im = pivot.data[pivot.imag] if pivot.imag else np.float32(0)
    square = re * re + im * im
    if square < smallest * smallest:
        inverse[0], inverse[1] = 1 / smallest, 0
    else:
        inverse[0], inverse[1] = re / square, -im / square


@inlined
def _add_leaf(total: View, leaf: View, size: int, targets: Pointer) -> None:
    """Add to the parent. A leaf keeps its own order, so an entry may change triangles."""
    for plane in range(2 if leaf.imag else 1):
        values, sums = at(leaf.data, plane * leaf.imag), at(total.data, plane * total.imag)
        for i in range(size):
            target, row = targets[i], at(values, i * leaf.row)
            for j in range(i, size):
                low, high = min(target, targets[j]), max(target, targets[j])
                if low >= 0:
                    sums[low * total.row + high] += row[j * leaf.column]


@inlined
def _add_runs(total: View, child: View, size: int, targets: Pointer, runs: Pointer) -> None:
    """Add to the parent, a vector of neighbouring columns at a time."""
    j = 0
    while j < size:
        count = min(runs[j], lanes(child.data))
        for i in range(j + count):
            values = at(child.data, i * child.row + j)
            sums = at(total.data, targets[i] * total.row + targets[j])
            store(sums, 0, load(sums, 0) + keep(load(values, 0), 0, count))
            if child.imag:
                imag = keep(load(values, child.imag), 0, count)
                store(sums, total.imag, load(sums, total.imag) + imag)
        j += count
