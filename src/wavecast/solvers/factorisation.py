"""A factorised system: the Python face of the elimination and substitution kernels."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers import dissection as d
from wavecast.solvers.condensation import buffer_sizes
from wavecast.solvers.elimination import factorise
from wavecast.solvers.mesh import Indices
from wavecast.solvers.simd import PAD, aligned_empty, padded
from wavecast.solvers.substitution import substitute_many, substitute_one
from wavecast.solvers.system import Discretisation, System


class Workspace:
    """One thread's memory for factors, kept between samples: fresh pages cost more than sums."""

    def __init__(self) -> None:
        self._bytes = aligned_empty((0,), np.uint8)

    def take(self, counts: Sequence[int], dtype: type[np.floating]) -> list[NDArray[Any]]:
        """Arrays of these lengths, valid until the next call."""
        ends = list(accumulate(padded(count) * np.dtype(dtype).itemsize for count in counts))
        if ends[-1] > len(self._bytes):
            del self._bytes
            self._bytes = aligned_empty((ends[-1],), np.uint8)
        return [self._bytes[start:end].view(dtype) for start, end in pairwise([0, *ends])]


class Route(NamedTuple):
    """The fronts between some loaded unknowns and some wanted ones, and rows to hold them."""

    upward: Indices
    downward: Indices
    row_of: Indices  # by place in the mesh's grid
    rows: int


def route(discretisation: Discretisation, loaded: Indices, wanted: Indices) -> Route:
    mesh, tree = discretisation.mesh, discretisation.dissection
    front = np.arange(len(tree.fronts)).repeat(tree.fronts[:, d.SIZE])
    places = np.zeros((3, mesh.shape[0] * mesh.shape[1]), bool)
    places[0, loaded] = places[1, wanted] = True
    is_pivot = (
        np.arange(len(front)) - tree.fronts[front, d.LISTED_AT] < tree.fronts[front, d.PIVOTS]
    )

    def above(chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        homes = np.bincount(front[is_pivot & chosen[tree.unknowns]], minlength=len(tree.fronts))
        return d.with_ancestors(tree.fronts[:, d.PARENT], homes > 0)

    upward, downward, used = above(places[0]), above(places[1]), places[2]
    used[tree.unknowns[is_pivot & (upward | downward)[front]]] = True
    row_of = np.cumsum(used) * used
    return Route(
        np.flatnonzero(upward), np.flatnonzero(downward)[::-1].copy(), row_of, used.sum() + 1
    )


class Factorisation:
    """A = Uᵀ D U. It lives in the workspace, so the next one made there replaces it."""

    def __init__(self, system: System, workspace: Workspace) -> None:
        shared = system.discretisation
        tree, (rows, columns) = shared.dissection, shared.mesh.shape
        element_work, element_factors = buffer_sizes(shared.tables)
        sizes = tree.front_numbers, element_work, tree.factor_numbers, element_factors
        buffers = workspace.take(sizes, shared.dtype)
        inverse_pivots = np.empty((rows * columns, 2), shared.dtype)
        # Entries of A are of order 1. This floor balances the change to A against the rounding
        # errors that a small pivot magnifies.
        smallest_pivot = np.sqrt(np.finfo(shared.dtype).eps) / 10
        matrix = system.weights, system.edge_matrices, shared.mesh.edge_slots
        factorise(tree, shared.tables, *matrix, smallest_pivot, *buffers, inverse_pivots)
        self._factors = tree, shared.tables, *buffers[2:], inverse_pivots
        self._solved = shared.solved
        self._widest = int(tree.fronts[:, d.WIDTH].max())

    def solve(self, load: NDArray[Any]) -> NDArray[Any]:
        """A⁻¹ load, for one load on the whole grid."""
        field = aligned_empty(load.shape, load.dtype)
        np.multiply(load, self._solved, out=field)
        scratch = aligned_empty((2, self._widest * PAD), load.dtype)
        substitute_one(*self._factors, scratch, field)
        return field

    def solve_along(self, way: Route, values: NDArray[Any]) -> None:
        """Replace loads, (rows of the route, 2, padded count), with solutions where wanted."""
        scratch = aligned_empty((self._widest, *values.shape[1:]), values.dtype)
        substitute_many(*self._factors, way.upward, way.downward, way.row_of, scratch, values)
