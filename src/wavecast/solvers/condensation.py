"""Static condensation: each element's matrix is built and its interior eliminated.

These matrices are too small to fill vectors along their rows. Here each vector lane holds one
element instead, so a "number" below is a vector, and a group of elements moves in step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavecast.simd import Pointer, at, inlined, lane_count, lanes, load, store, zeros
from wavecast.solvers.banded import padded_grids
from wavecast.solvers.mesh import Indices, Mesh
from wavecast.solvers.products import View, set_product

BLOCK = 4


class ElementTables(NamedTuple):
    """Entry ((i, j), (i', j')) of an element's matrix is a sum over nodes of a z factor that
    depends on the pair (i, i'), a weight of k², and an x factor that depends on (j, j').

    The stiffness joins that sum as two more z nodes.
    """

    z_pairs: NDArray[Any]  # (nodes + 2, padded pairs)
    x_pairs: NDArray[Any]
    places: Indices  # of each entry in the (x pair, z pair) table, padded to whole blocks
    first_nodes: Indices  # where each element starts in the grid of nodes
    unknowns: Indices  # (elements, size)
    pairs: int
    pivots: int


def element_tables(mesh: Mesh, elements: Indices, dtype: DTypeLike) -> ElementTables:
    """For the elements in the given order."""
    scheme = mesh.scheme
    first, second = scheme.solved[np.array(np.triu_indices(len(scheme.solved)))]
    pair = np.empty((scheme.slots, scheme.slots), np.intp)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    values = scheme.basis(scheme.nodes)
    products = values[:, first] * values[:, second]
    stiffness, mass = scheme.stiffness[first, second], scheme.mass[first, second]
    aspect = mesh.x.step / mesh.z.step
    z, x = mesh.local_slots
    places = pair[np.ix_(x, x)] * len(first) + pair[np.ix_(z, z)]
    return ElementTables(
        padded_grids(np.vstack([-products, stiffness * aspect, mass / aspect]), dtype),
        padded_grids(np.vstack([products, mass, stiffness]), dtype),
        np.ascontiguousarray(np.pad(places, (0, -len(z) % BLOCK)) * lane_count(dtype)),
        np.column_stack(np.divmod(elements, mesh.x.elements)) * len(scheme.nodes),
        np.ascontiguousarray(mesh.element_unknowns[elements]),
        len(first),
        (len(scheme.solved) - 2) ** 2,
    )


def buffer_sizes(tables: ElementTables) -> tuple[int, int]:
    """Numbers of scratch space, and of factors, which products may read a few rows past."""
    count, size, terms = lane_count(tables.x_pairs.dtype), len(tables.places), len(tables.x_pairs)
    groups = -(-len(tables.unknowns) // count)
    scratch = size * (size + 1) + tables.pairs * (tables.pairs + terms) + terms**2
    return scratch * count, (groups * tables.pivots + 2 * BLOCK) * (size + 1) * count


@inlined
def lane_view(buffer: Pointer, tables: ElementTables, group: int, lane: int) -> View:
    """One element's rows of U among the factors; or, with group 0, its matrix in the scratch."""
    count = lanes(buffer)
    row = (len(tables.places) + 1) * count  # odd, or all rows would share a few cache sets
    return View(at(buffer, group * tables.pivots * row + lane), row, count, 0)


@inlined
def condense(
    group: int,
    tables: ElementTables,
    weights: NDArray[Any],
    smallest_pivot: float,
    scratch: Pointer,
    factors: Pointer,
) -> None:
    """Store the group's rows of U, 1 / D on their diagonal; leave Schur complements in scratch."""
    matrix, upper = lane_view(scratch, tables, 0, 0), lane_view(factors, tables, group, 0)
    size, count = len(tables.places), lanes(scratch)
    entries = at(scratch, size * matrix.row)
    _assemble(entries, group, tables, weights)
    for i in range(0, size, BLOCK):
        for j in range(i, size, BLOCK):
            _reduce_block(matrix, upper, entries, tables.places, i, j, min(i, tables.pivots))
        for k in range(i, min(i + BLOCK, tables.pivots)):
            row, scaled = at(matrix.data, k * matrix.row), at(upper.data, k * upper.row)
            for place in range(k * count, (k + 1) * count):
                pivot = row[place] if abs(row[place]) >= smallest_pivot else smallest_pivot
                scaled[place] = np.float32(1) / pivot
            inverse = load(scaled, k * count)
            for j in range((k + 1) * count, size * count, count):
                store(scaled, j, inverse * load(row, j))
            for below in range(k + 1, i + BLOCK):
                target, factor = at(matrix.data, below * matrix.row), load(scaled, below * count)
                for j in range(below * count, size * count, count):
                    store(target, j, load(target, j) - factor * load(row, j))


@inlined
def _assemble(entries: Pointer, group: int, tables: ElementTables, weights: NDArray[Any]) -> None:
    """Fill the (x pair, z pair) table, summing along x and then along z."""
    (terms, width), pairs, count = tables.x_pairs.shape, tables.pairs, lanes(entries)
    nodes = terms - 2
    half = at(entries, pairs * pairs * count)  # (x pair, z node)
    own = at(half, pairs * terms * count)  # (x node, z node)
    for lane in range(count):
        element = min(group * count + lane, len(tables.first_nodes) - 1)
        top, left = tables.first_nodes[element, 0], tables.first_nodes[element, 1]
        for q in range(nodes):
            row, column = (
                at(weights, (top + q) * weights.shape[1] + left),
                at(own, q * count + lane),
            )
            for r in range(nodes):
                column[r * terms * count] = row[r]
    x_pairs, z_pairs = at(tables.x_pairs, 0), at(tables.z_pairs, 0)
    product, operand = View(half, terms * count, 1, 0), View(own, terms * count, 1, 0)
    set_product(product, View(x_pairs, 1, width, 0), operand, pairs, nodes * count, nodes)
    for pair in range(pairs):
        sums = at(half, pair * terms * count)
        for q in range(nodes, terms):
            store(sums, q * count, x_pairs[q * width + pair] + zeros(sums))
        product = View(at(entries, pair * pairs * count), count, 1, 0)
        set_product(
            product, View(z_pairs, 1, width, 0), View(sums, count, 1, 0), pairs, count, terms
        )


@inlined
def _reduce_block(
    matrix: View, upper: View, entries: Pointer, places: Indices, i: int, j: int, depth: int
) -> None:
    """A block of the matrix: its assembled entries, less what the first `depth` pivots take."""
    count, size = lanes(entries), len(places)
    where = at(places, i * size + j)
    r0, r1 = _fetch(entries, where), _fetch(entries, at(where, size))
    r2, r3 = _fetch(entries, at(where, 2 * size)), _fetch(entries, at(where, 3 * size))
    for k in range(depth):
        a, b = (
            at(upper.data, k * upper.row + i * count),
            at(matrix.data, k * matrix.row + j * count),
        )
        row = load(b, 0), load(b, count), load(b, 2 * count), load(b, 3 * count)
        r0, r1 = _less(r0, load(a, 0), row), _less(r1, load(a, count), row)
        r2, r3 = _less(r2, load(a, 2 * count), row), _less(r3, load(a, 3 * count), row)
    out = at(matrix.data, i * matrix.row + j * count)
    for c in range(BLOCK):
        store(out, c * count, r0[c])
        store(out, c * count + matrix.row, r1[c])
        store(out, c * count + 2 * matrix.row, r2[c])
        store(out, c * count + 3 * matrix.row, r3[c])


@inlined
def _fetch(data: Pointer, at: Pointer) -> Any:
    return load(data, at[0]), load(data, at[1]), load(data, at[2]), load(data, at[3])


@inlined
def _less(x: Any, a: Any, y: Any) -> Any:
    return x[0] - a * y[0], x[1] - a * y[1], x[2] - a * y[2], x[3] - a * y[3]


@inlined
def substitute_elements(
    tables: ElementTables, factors: Pointer, re: Pointer, im: Pointer, x: Pointer, rising: bool
) -> None:
    """The elements' part of solving for one field (re, im): its first step, or its last."""
    (elements, size), pivots, count = tables.unknowns.shape, tables.pivots, lanes(x)
    y = at(x, size * count)
    for first in range(0, elements, count):
        upper, used = lane_view(factors, tables, first // count, 0), min(count, elements - first)
        for j in range(0, 2 * size * count, count):
            store(x, j, zeros(x))
        loaded = False
        for lane in range(used):
            own = at(tables.unknowns, (first + lane) * size)
            for k in range(pivots if rising else size):
                x[k * count + lane], y[k * count + lane] = re[own[k]], im[own[k]]
                loaded |= (re[own[k]] != 0) | (im[own[k]] != 0)
        if not loaded:
            continue
        if rising:
            for k in range(pivots):
                row, p, q = at(upper.data, k * upper.row), load(x, k * count), load(y, k * count)
                for j in range((k + 1) * count, size * count, count):
                    store(x, j, load(x, j) - p * load(row, j))
                    store(y, j, load(y, j) - q * load(row, j))
                store(x, k * count, p * load(row, k * count))
                store(y, k * count, q * load(row, k * count))
        else:
            for k in range(pivots - 1, -1, -1):
                row, p, q = at(upper.data, k * upper.row), load(x, k * count), load(y, k * count)
                for j in range((size - 1) * count, k * count, -count):
                    p, q = p - load(row, j) * load(x, j), q - load(row, j) * load(y, j)
                store(x, k * count, p)
                store(y, k * count, q)
        for lane in range(used):
            own = at(tables.unknowns, (first + lane) * size)
            for k in range(pivots):
                re[own[k]], im[own[k]] = x[k * count + lane], y[k * count + lane]
            for k in range(pivots, size if rising else 0):
                re[own[k]] += x[k * count + lane]
                im[own[k]] += y[k * count + lane]
