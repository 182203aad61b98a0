"""From a solution's unknowns to its values at points."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wavecast.lattice import Lattice, lattice_of, lattice_through
from wavecast.simd import aligned_zeros, at, kernel, padded
from wavecast.solvers.banded import Banded, banded, map_axes, subtract_mapped, transposed_banded
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.mesh import Indices
from wavecast.solvers.schemes import Array

type Groups = list[tuple[Indices, Lattice]]  # which points, and the lattice that they lie on

# Scattered points are read this many at a time, from the grid of all their x and all their z.
SCATTERED_GROUP = 128
# Fields are read in runs of about this many values, which stay in the L2 cache.
CACHED_VALUES = 2**16


class _Grid(NamedTuple):
    z: Banded
    x: Banded
    points: Indices
    places: Indices


class Interpolation:
    """Evaluates fields at points in m, from just the given rows of slots."""

    def __init__(self, discretisation: Discretisation, groups: Groups, rows: Indices) -> None:
        mesh, dtype = discretisation.mesh, discretisation.dtype
        self.count = sum(len(points) for points, _ in groups)
        self._grids, self._slots = [], (len(rows), mesh.x.slots)
        for points, (x, z, places) in groups:
            below_surface = sparse.diags_array((z > 0).astype(float))
            z_values = banded(below_surface @ mesh.z.values_at(z)[:, rows], dtype)
            x_values = banded(mesh.x.values_at(x), dtype)
            crossings = padded(len(x)) * np.arange(len(z))[:, None] + np.arange(len(x))
            self._grids.append(_Grid(z_values, x_values, points, crossings.ravel()[places]))

    def __call__(self, fields: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
        """(count, 2, rows, padded slots) -> complex (count, points)."""
        if out is None:
            out = np.empty((len(fields), self.count), np.result_type(fields, 1j))
        for z, x, points, places in self._grids:
            step = max(1, CACHED_VALUES // (z.rows * padded(x.rows)))
            for i in range(0, len(fields), step):
                grids = map_axes(z, x, fields[i : i + step].reshape(-1, *fields.shape[2:]))
                _pick(grids, places, points, out[i : i + step])
        return out

    def spread(self, values: NDArray[np.complex128], fields: NDArray[Any]) -> None:
        """The transpose: add point loads of these (count, points) strengths to the fields."""
        for grid, (z, x) in zip(self._grids, self._transposes, strict=True):
            negated = aligned_zeros(
                (2 * len(values), grid.z.rows, padded(grid.x.rows)), fields.dtype
            )
            _subtract_at(negated, grid.places, grid.points, values)
            subtract_mapped(z, x, negated, fields.reshape(-1, *fields.shape[2:]))

    @cached_property
    def _transposes(self) -> list[tuple[Banded, Banded]]:
        rows, columns = self._slots
        return [
            (transposed_banded(grid.z, rows), transposed_banded(grid.x, columns))
            for grid in self._grids
        ]


def on_lattices(points: Array) -> Groups:
    """For rows of (x, z)."""
    if len(points) and (whole := lattice_of(points)):
        return [(np.arange(len(points)), whole)]
    order = np.lexsort(points.T)
    groups = (order[i : i + SCATTERED_GROUP] for i in range(0, len(points), SCATTERED_GROUP))
    return [(group, lattice_through(points[group])) for group in groups]


@kernel
def _pick(grids: NDArray[Any], places: Indices, points: Indices, out: NDArray[Any]) -> None:
    plane = grids.shape[1] * grids.shape[2]
    for field in range(len(out)):
        re, im = at(grids, 2 * field * plane), at(grids, (2 * field + 1) * plane)
        row = at(out, field * out.shape[1])
        for i in range(len(points)):
            row[points[i]] = complex(re[places[i]], im[places[i]])


@kernel
def _subtract_at(
    grids: NDArray[Any], places: Indices, points: Indices, values: NDArray[Any]
) -> None:
    plane = grids.shape[1] * grids.shape[2]
    for field in range(len(values)):
        re, im = at(grids, 2 * field * plane), at(grids, (2 * field + 1) * plane)
        for i in range(len(points)):
            re[places[i]] -= values[field, points[i]].real
            im[places[i]] -= values[field, points[i]].imag
