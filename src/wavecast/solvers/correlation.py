"""Re Σ field × adjoint, summed over the sources, at the mesh's nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import (
    Pointer,
    aligned_zeros,
    at,
    inlined,
    kernel,
    lanes,
    padded,
    routine,
    store,
    zeros,
)
from wavecast.solvers import dissection as d
from wavecast.solvers.banded import Banded, map_axes, padded_grids
from wavecast.solvers.condensation import ElementTables, lane_view
from wavecast.solvers.elimination import Factors
from wavecast.solvers.mesh import Indices
from wavecast.solvers.problem import SOURCE_GROUP
from wavecast.solvers.products import TILE, View, corner, set_product
from wavecast.solvers.routes import Route
from wavecast.solvers.substitution import back_substitute, copy_row


@routine
def add_products(
    z: Banded, x: Banded, fields: NDArray[Any], adjoints: NDArray[Any], total: NDArray[Any]
) -> None:
    """From (sources, 2, rows, columns) grids, which z and x map to the nodes."""
    sums, size = at(total, 0), total.size
    for source in range(len(fields)):
        field, adjoint = map_axes(z, x, fields[source]), map_axes(z, x, adjoints[source])
        u, v = field.reshape(-1), adjoint.reshape(-1)
        for i in range(size):
            sums[i] += u[i] * v[i] - u[size + i] * v[size + i]


class ElementProducts:
    """Adds to `total` the products of values on reversible routes, a group of sources at a time.

    The sources are summed first, into the matrix C of products of an element's unknowns. Where a
    route leaves an interior out, it is E times the boundary's values, for every source alike. So
    only the boundary's C is summed, and `finish` takes E C Eᵀ for the whole.
    """

    def __init__(self, factors: Factors, total: NDArray[Any]) -> None:
        self._factors, self._total, tables = factors, total, factors.tables
        elements, size = tables.unknowns.shape
        self._pairs = padded_grids(tables.x_pairs[:-2, : tables.pairs].T, total.dtype)
        rows = max(size, 2 * SOURCE_GROUP, tables.pairs, self._pairs.shape[1]) + TILE
        self._scratch = aligned_zeros((4, rows, padded(rows)), total.dtype)
        self._boundaries = np.zeros((elements, *[size - tables.pivots] * 2), total.dtype)

    def add(self, way: Route, fields: NDArray[Any], adjoints: NDArray[Any]) -> None:
        fronts = self._factors.tree.fronts
        solved = np.isin(np.flatnonzero(fronts[:, d.ELEMENT] >= 0), way.downward, kind="table")
        work = self._pairs, self._scratch, self._boundaries, self._total
        _add_group(self._factors.tables, solved, way.row_of, fields, adjoints, *work)

    def finish(self) -> None:
        _add_interiors(self._factors, self._pairs, self._scratch, self._boundaries, self._total)


@kernel
def _add_group(
    tables: ElementTables,
    solved: NDArray[np.bool_],
    row_of: Indices,
    fields: NDArray[Any],
    adjoints: NDArray[Any],
    pairs: NDArray[Any],
    scratch: NDArray[Any],
    boundaries: NDArray[Any],
    total: NDArray[Any],
) -> None:
    count, width = fields.shape[2], scratch.shape[2]
    a, b, c, _ = _matrices(scratch)
    for element in range(len(solved)):
        first = 0 if solved[element] else tables.pivots
        known = tables.unknowns.shape[1] - first
        for k in range(known):
            start = 2 * count * row_of[tables.unknowns[element, first + k]]
            copy_row(corner(a, k, 0), View(at(fields, start), 2 * count, 1, 0))
            adjoint, column = at(adjoints, start), at(b.data, k)
            for s in range(count):
                column[s * width], column[(count + s) * width] = adjoint[s], -adjoint[count + s]
        set_product(c, a, b, known, known, 2 * count)
        if solved[element]:
            _add_at_nodes(total, element, c, tables, pairs, b.data, a)
            continue
        for i in range(known):
            for j in range(known):
                boundaries[element, i, j] += c.data[i * width + j]


@kernel
def _add_interiors(
    factors: Factors,
    pairs: NDArray[Any],
    scratch: NDArray[Any],
    boundaries: NDArray[Any],
    total: NDArray[Any],
) -> None:
    tables, known, width = factors.tables, boundaries.shape[1], scratch.shape[2]
    size, pivots = tables.unknowns.shape[1], tables.pivots
    a, b, c, upper = _matrices(scratch)
    for element in range(len(boundaries)):
        is_needed = False
        for i in range(known):
            for j in range(known):
                c.data[(pivots + i) * width + j] = boundaries[element, i, j]
                is_needed |= boundaries[element, i, j] != 0
        if not is_needed:
            continue
        # Among the factors, each number of an element has a cache line to itself.
        group, lane = divmod(element, lanes(a.data))
        stored = lane_view(at(factors.element_rows, 0), tables, group, lane)
        for i in range(pivots):
            for j in range(i, size):
                upper.data[i * width + j] = stored.data[i * stored.row + j * stored.column]
        _extend(c, upper, size, pivots, known)
        for j in range(known):
            for i in range(size):
                a.data[(pivots + j) * width + i] = c.data[i * width + j]
        _extend(a, upper, size, pivots, size)
        _add_at_nodes(total, element, a, tables, pairs, b.data, c)


@inlined
def _matrices(scratch: NDArray[Any]) -> tuple[View, View, View, View]:
    first, rows = View(at(scratch, 0), scratch.shape[2], 1, 0), scratch.shape[1]
    return first, corner(first, rows, 0), corner(first, 2 * rows, 0), corner(first, 3 * rows, 0)


@inlined
def _extend(x: View, upper: View, size: int, pivots: int, columns: int) -> None:
    """Fill in the interior's rows from the boundary's, with no load."""
    for k in range(pivots):
        for j in range(0, columns, lanes(x.data)):
            store(x.data, k * x.row + j, zeros(x.data))
    back_substitute(x, upper, size, pivots, columns)


@inlined
def _add_at_nodes(
    total: NDArray[Any],
    element: int,
    products: View,
    tables: ElementTables,
    pairs: NDArray[Any],
    table: Pointer,
    work: View,
) -> None:
    """The transpose of an element's assembly: into the (x pair, z pair) table, then to nodes."""
    count, size, nodes = tables.pairs, tables.unknowns.shape[1], len(tables.x_pairs) - 2
    for i in range(count * count):
        table[i] = 0
    for i in range(size):
        row, places = at(products.data, i * products.row), at(tables.places, i * len(tables.places))
        for j in range(size):
            table[np.uintp(places[j]) // np.uintp(lanes(table))] += row[j]
    along = View(at(pairs, 0), pairs.shape[1], 1, 0)
    set_product(work, View(table, 1, count, 0), along, count, nodes, count)
    set_product(products, View(along.data, 1, along.row, 0), work, nodes, nodes, count)
    top, left = tables.first_nodes[element, 0], tables.first_nodes[element, 1]
    for q in range(nodes):
        for r in range(nodes):
            total[top + q, left + r] += products.data[q * products.row + r]
