"""From a solution's unknowns to pressures at the receivers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wavecast.solvers import near_field
from wavecast.solvers.banded import Banded, banded, map_axes
from wavecast.solvers.mesh import Indices
from wavecast.solvers.schemes import Array, gauss
from wavecast.solvers.simd import at, kernel, padded
from wavecast.solvers.system import Discretisation

# Scattered points are read this many at a time, from the grid of all their x and all their z.
SCATTERED_GROUP = 128


class _Grid(NamedTuple):
    z: Banded
    x: Banded
    points: Indices
    places: Indices


class Interpolation:
    """Evaluates fields at points, rows of (x, z) in m, from just the rows of slots they touch."""

    def __init__(self, discretisation: Discretisation, *point_sets: Array) -> None:
        mesh, dtype = discretisation.mesh, discretisation.dtype
        points = np.concatenate(point_sets)
        self.count = len(points)
        self.rows = np.unique(mesh.z.element_slots[mesh.z.locate(np.unique(points[:, 1]))[0]])
        self._grids = []
        ends = np.cumsum([len(point_set) for point_set in point_sets])[:-1]
        for indices in np.split(np.arange(self.count), ends):
            for group in _gridded_groups(points, indices):
                (x, column), (z, row) = (np.unique(c, return_inverse=True) for c in points[group].T)
                below_surface = sparse.diags_array((z > 0).astype(float))
                z_values = banded(below_surface @ mesh.z.values_at(z)[:, self.rows], dtype)
                x_values = banded(mesh.x.values_at(x), dtype)
                self._grids.append(_Grid(z_values, x_values, group, row * padded(len(x)) + column))

    def __call__(self, fields: NDArray[Any]) -> NDArray[np.complex128]:
        """(count, 2, len(rows), padded slots) -> (count, points)."""
        out = np.empty((len(fields), self.count), np.complex128)
        for z, x, points, places in self._grids:
            _pick(map_axes(z, x, fields.reshape(-1, *fields.shape[2:])), places, points, out)
        return out


def _gridded_groups(points: Array, indices: Indices) -> list[Indices]:
    if len(indices) == 0:
        return []
    x, z = points[indices].T
    if len(np.unique(x)) * len(np.unique(z)) <= 16 * len(indices):
        return [indices]
    return np.array_split(indices[np.lexsort((x, z))], -(-len(indices) // SCATTERED_GROUP))


@kernel
def _pick(grids: NDArray[Any], places: Indices, points: Indices, out: NDArray[Any]) -> None:
    plane = grids.shape[1] * grids.shape[2]
    for field in range(len(out)):
        re, im = at(grids, 2 * field * plane), at(grids, (2 * field + 1) * plane)
        row = at(out, field * out.shape[1])
        for i in range(len(points)):
            row[points[i]] = complex(re[places[i]], im[places[i]])


class Recording:
    """What some sources add at the receivers, whatever the mesh: the near field S.

    G is infinite at a source. A receiver there gets the mean over a disc around it, or over the
    part of that disc inside the domain, from extra points that follow the receivers.
    """

    def __init__(
        self,
        sources: Array,
        receivers: Array,
        extent: tuple[float, float],
        disc_radius: float,
        width: float,
        reach: float,
    ) -> None:
        source, receiver = _pairs_within(reach, sources, receivers)
        distance = np.hypot(*(sources[source] - receivers[receiver]).T)
        # Closer than this, the two positions differ only by rounding.
        on_source = distance <= 1e-6 * disc_radius + 1e-12 * max(extent)
        self._coincident = source[on_source], receiver[on_source]

        offsets, weights = _disc(disc_radius)
        around = sources[source[on_source], None] + offsets
        inside = ((around >= 0) & (around <= extent)).all(axis=-1)
        disc = np.nonzero(inside)[0]
        share = inside * weights
        self._share = (share / share.sum(axis=1, keepdims=True))[inside]
        self._disc_starts = np.flatnonzero(np.diff(disc, prepend=-1))
        self._disc_entries = source[on_source][disc], len(receivers) + np.arange(len(disc))
        self.point_sets = receivers, around[inside]

        source = np.r_[source[~on_source], self._disc_entries[0]]
        point = np.r_[receiver[~on_source], self._disc_entries[1]]
        points = np.concatenate(self.point_sets)
        coefficients = near_field.series(points[point], sources[source], extent, width)
        self._terms = np.arange(coefficients.shape[1])
        columns = source[:, None] * len(self._terms) + self._terms
        row_starts = np.arange(len(source) + 1) * len(self._terms)
        self._series = sparse.csr_array(
            (coefficients.ravel(), columns.ravel(), row_starts),
            (len(source), len(sources) * len(self._terms)),
        )
        self._pairs, self._width = source * len(points) + point, width

    def __call__(self, smooth: NDArray[np.complex128], kappa: Array) -> NDArray[np.complex128]:
        """(sources, receivers) pressures, from G - S at all of `point_sets`, which is reused."""
        powers = (1j * kappa[:, None] * self._width) ** self._terms
        near = self._series @ powers.view(float).reshape(-1, 2)
        smooth.reshape(-1)[self._pairs] += near.view(complex)[:, 0]
        if len(self._share):
            values = smooth[self._disc_entries] * self._share
            smooth[self._coincident] = np.add.reduceat(values, self._disc_starts)
        return smooth[:, : len(self.point_sets[0])]


def _pairs_within(reach: float, sources: Array, receivers: Array) -> tuple[Indices, Indices]:
    x, z = receivers.T.copy()
    near = [np.flatnonzero((x - at_x) ** 2 + (z - at_z) ** 2 < reach**2) for at_x, at_z in sources]
    return np.arange(len(sources)).repeat([len(found) for found in near]), np.concatenate(near)


def _disc(radius: float) -> tuple[Array, Array]:
    """Offsets and weights of a mean over a disc. r = radius × u² tames the logarithm."""
    places, weights = gauss(4)
    angles = (np.arange(8) + 0.5) * np.pi / 4
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = radius * places[:, None, None] ** 2 * directions
    return offsets.reshape(-1, 2), (weights * places**3).repeat(len(angles))
