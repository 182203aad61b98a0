"""A factorised system: the Python face of the elimination and substitution kernels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers import dissection as d
from wavecast.solvers.assembly import element_scratch
from wavecast.solvers.elimination import factorise
from wavecast.solvers.mesh import Indices
from wavecast.solvers.simd import aligned_empty
from wavecast.solvers.substitution import substitute_many, substitute_one
from wavecast.solvers.system import Discretisation, System


class Workspace:
    """One thread's memory for factors, kept between samples: fresh pages cost more than sums."""

    def __init__(self) -> None:
        self._bytes = aligned_empty((0,), np.uint8)

    def take(self, count: int, dtype: type[np.floating]) -> NDArray[Any]:
        """An array that is valid until the next call."""
        size = count * np.dtype(dtype).itemsize
        if size > len(self._bytes):
            del self._bytes
            self._bytes = aligned_empty((size,), np.uint8)
        return self._bytes[:size].view(dtype)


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
        memory = workspace.take(tree.front_numbers + tree.factor_numbers, shared.dtype)
        self._work, factors = memory[: tree.front_numbers], memory[tree.front_numbers :]
        inverse_pivots = np.empty((rows * columns, 2), shared.dtype)
        # Entries of A are of order 1. This floor balances the change to A against the rounding
        # errors that a small pivot magnifies.
        smallest_pivot = float(np.sqrt(np.finfo(shared.dtype).eps)) / 10
        slots = shared.mesh.edge_slots
        factorise(
            *tree[:4],
            shared.tables,
            system.weights,
            system.edge_matrices.take(slots, axis=1).take(slots, axis=2),
            smallest_pivot,
            element_scratch(shared.tables),
            self._work,
            factors,
            inverse_pivots,
        )
        self._factors = tree.fronts, tree.unknowns, factors, inverse_pivots
        self._solved = shared.solved
        self._widest = int(tree.fronts[:, d.WIDTH].max())

    def solve(self, load: NDArray[Any]) -> NDArray[Any]:
        """A⁻¹ load, for one load on the whole grid."""
        field = aligned_empty(load.shape, load.dtype)
        np.multiply(load, self._solved, out=field)
        substitute_one(*self._factors, aligned_empty((2, self._widest), load.dtype), field)
        return field

    def solve_along(self, way: Route, values: NDArray[Any]) -> None:
        """Replace loads, (rows of the route, 2, padded count), with solutions where wanted."""
        scratch = aligned_empty((self._widest, *values.shape[1:]), values.dtype)
        substitute_many(*self._factors, way.upward, way.downward, way.row_of, scratch, values)
