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


def add_element_products(
    factors: Factors, way: Route, fields: NDArray[Any], adjoints: NDArray[Any], total: NDArray[Any]
) -> None:
    """From values on a reversible route.

    The sources are summed first, into the matrix C of products of an element's unknowns. Where the
    route leaves an interior out, it is E times the boundary's values, for every source alike. So
    only the boundary's C is summed, and E C Eᵀ is the whole.
    """
    tables, size = factors.tables, factors.tables.unknowns.shape[1]
    solved = np.zeros(len(factors.tree.fronts), bool)
    solved[way.downward] = True
    solved = solved[factors.tree.fronts[:, d.ELEMENT] >= 0]
    pairs = padded_grids(tables.x_pairs[:-2, : tables.pairs].T, total.dtype)
    rows = max(size, 2 * fields.shape[2], tables.pairs, pairs.shape[1]) + TILE
    scratch = aligned_zeros((4, rows, padded(rows)), total.dtype)
    _add_elements(factors, solved, way.row_of, fields, adjoints, pairs, scratch, total)


@kernel
def _add_elements(
    factors: Factors,
    solved: NDArray[np.bool_],
    row_of: Indices,
    fields: NDArray[Any],
    adjoints: NDArray[Any],
    pairs: NDArray[Any],
    scratch: NDArray[Any],
    total: NDArray[Any],
) -> None:
    tables, count, width = factors.tables, fields.shape[2], scratch.shape[2]
    size, pivots = tables.unknowns.shape[1], tables.pivots
    a = View(at(scratch, 0), width, 1, 0)
    b, c = corner(a, scratch.shape[1], 0), corner(a, 2 * scratch.shape[1], 0)
    upper = corner(a, 3 * scratch.shape[1], 0)
    for element in range(len(solved)):
        first = 0 if solved[element] else pivots
        known = size - first
        for k in range(known):
            start = 2 * count * row_of[tables.unknowns[element, first + k]]
            copy_row(corner(a, k, 0), View(at(fields, start), 2 * count, 1, 0))
            adjoint, column = at(adjoints, start), at(b.data, k)
            for s in range(count):
                column[s * width], column[(count + s) * width] = adjoint[s], -adjoint[count + s]
        set_product(corner(c, first, 0), a, b, known, known, 2 * count)
        if first:
            group, lane = divmod(element, lanes(a.data))
            # Among the factors, each number of an element has a cache line to itself.
            stored = lane_view(at(factors.element_rows, 0), tables, group, lane)
            for i in range(pivots):
                for j in range(i, size):
                    upper.data[i * width + j] = stored.data[i * stored.row + j * stored.column]
            _extend(c, upper, size, pivots, known)
            for j in range(known):
                for i in range(size):
                    a.data[(first + j) * width + i] = c.data[i * width + j]
            _extend(a, upper, size, pivots, size)
        top, left = tables.first_nodes[element, 0], tables.first_nodes[element, 1]
        out = View(at(total, top * total.shape[1] + left), total.shape[1], 1, 0)
        _add_at_nodes(out, a if first else c, tables, pairs, b.data, c if first else a)


@inlined
def _extend(x: View, upper: View, size: int, pivots: int, columns: int) -> None:
    """Fill in the interior's rows from the boundary's, with no load."""
    for k in range(pivots):
        for j in range(0, columns, lanes(x.data)):
            store(x.data, k * x.row + j, zeros(x.data))
    back_substitute(x, upper, size, pivots, columns)


@inlined
def _add_at_nodes(
    out: View,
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
    for q in range(nodes):
        for r in range(nodes):
            out.data[q * out.row + r] += products.data[q * products.row + r]
