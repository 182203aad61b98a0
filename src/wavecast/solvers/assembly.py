"""The matrix of one element, built where it is about to be eliminated.

Entry ((i, j), (i', j')) is a sum over nodes of a z factor that depends on the pair (i, i'), a
weight of k², and an x factor that depends on (j, j'). Two small products give it for all pairs.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavecast.solvers.banded import padded_grids
from wavecast.solvers.mesh import Mesh
from wavecast.solvers.products import View, set_product
from wavecast.solvers.simd import aligned_zeros, at, inlined, padded


class ElementTables(NamedTuple):
    """Rows of the first two are the nodes, then the two terms of the stiffness."""

    z_pairs: NDArray[Any]
    x_pairs: NDArray[Any]
    places: NDArray[np.uint32]  # of each matrix entry in the (z pair, x pair) table
    pairs: int
    elements_across: int


def element_tables(mesh: Mesh, dtype: DTypeLike) -> ElementTables:
    scheme = mesh.scheme
    first, second = scheme.solved[np.array(np.triu_indices(len(scheme.solved)))]
    pair = np.empty((scheme.slots, scheme.slots), np.intp)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    values = scheme.basis(scheme.nodes)
    products = values[:, first] * values[:, second]
    stiffness, mass = scheme.stiffness[first, second], scheme.mass[first, second]
    aspect = mesh.x.step / mesh.z.step
    z, x = mesh.local_slots
    return ElementTables(
        padded_grids(np.vstack([-products, stiffness * aspect, mass / aspect]), dtype),
        padded_grids(np.vstack([products, mass, stiffness]), dtype),
        (pair[np.ix_(z, z)] * padded(len(first)) + pair[np.ix_(x, x)]).astype(np.uint32, order="C"),
        len(first),
        mesh.x.elements,
    )


def element_scratch(tables: ElementTables) -> NDArray[Any]:
    """Room for both products. The stiffness's rows of the first never change."""
    rows, width = tables.x_pairs.shape
    scratch = aligned_zeros((rows + tables.pairs, width), tables.x_pairs.dtype)
    scratch[:rows] = tables.x_pairs
    return scratch


@inlined
def assemble_element(
    front: View, element: int, weights: NDArray[Any], tables: ElementTables, scratch: NDArray[Any]
) -> None:
    """Write the upper triangle. `weights` is ∫ k² cardinal on the grid of all nodes."""
    rows, width = tables.x_pairs.shape
    nodes, stride = rows - 2, weights.shape[1]
    down, across = divmod(element, tables.elements_across)
    own_weights = View(at(weights, (down * stride + across) * nodes), stride, 1, 0)
    half = View(at(scratch, 0), width, 1, 0)
    whole = View(at(scratch, rows * width), width, 1, 0)
    x_pairs, z_pairs = at(tables.x_pairs, 0), at(tables.z_pairs, 0)
    set_product(half, own_weights, View(x_pairs, width, 1, 0), nodes, tables.pairs, nodes)
    set_product(whole, View(z_pairs, 1, width, 0), half, tables.pairs, tables.pairs, rows)
    size = len(tables.places)
    for i in range(size):
        row, places = at(front.data, i * front.row), at(tables.places, i * size)
        for j in range(i, size):
            row[j] = whole.data[places[j]]
