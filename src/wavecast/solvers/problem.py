"""What one call asks for, apart from the speeds, and the set-up that calls have in common."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from wavecast.lattice import Lattice
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.interpolation import Groups, Interpolation, on_lattices
from wavecast.solvers.layer import thicknesses
from wavecast.solvers.loads import Loads
from wavecast.solvers.mesh import Mesh
from wavecast.solvers.recording import Recording
from wavecast.solvers.routes import Route, route
from wavecast.solvers.schemes import Array
from wavecast.solvers.strip import strip_at

# Sources that share one pass over the factors. More would outgrow the caches.
SOURCE_GROUP = 64
# For each of the three kinds of set-up.
CACHE_BYTES = 128 * 2**20
# The share of the tolerance that is left to a matched layer's echo.
ECHO_SHARE = 0.1
# No wavenumber exceeds this over a near field's width, and faster decays end before the layer.
HIGHEST_PHASE = 3


@dataclass(frozen=True)
class Problem:
    """Positions are the bytes of (count, 2) arrays, so that a problem can key a cache."""

    shape: tuple[int, int]
    spacing: tuple[float, float]
    frequency: float
    source_bytes: bytes
    receiver_bytes: bytes | None
    tolerance: float
    layer: tuple[float, ...] = ()  # the thicknesses of a matched layer's sheets, if there is one

    @property
    def extent(self) -> tuple[float, float]:
        (nz, nx), (dx, dz) = self.shape, self.spacing
        return (nx - 1) * dx, (nz - 1) * dz

    @cached_property
    def sources(self) -> Array:
        return np.frombuffer(self.source_bytes).reshape(-1, 2)

    @property
    def receivers(self) -> Array:
        if self.receiver_bytes is not None:
            return np.frombuffer(self.receiver_bytes).reshape(-1, 2)
        return np.indices(self.shape).reshape(2, -1).T[:, ::-1] * np.array(self.spacing)

    @cached_property
    def receiver_groups(self) -> Groups:
        if self.receiver_bytes is not None:
            return on_lattices(self.receivers)
        (nz, nx), (dx, dz) = self.shape, self.spacing
        x, z = dx * np.arange(nx, dtype=float), dz * np.arange(nz, dtype=float)
        return [(np.arange(nz * nx), Lattice(x, z, slice(None)))]

    @property
    def receiver_count(self) -> int:
        nz, nx = self.shape
        return nz * nx if self.receiver_bytes is None else len(self.receiver_bytes) // 16

    @property
    def reach_in_widths(self) -> float:
        """How far a near field is kept: until a Gaussian is a 30th of the tolerance."""
        return float(np.sqrt(np.log(30 / self.tolerance)))

    def beside_a_side(self, width: float) -> NDArray[np.bool_]:
        """Which sources lie deep inside their own image's near field."""
        return self._distances_to_sides < width / 2

    @cached_property
    def _distances_to_sides(self) -> Array:
        (x, z), (across, down) = self.sources.T, self.extent
        return np.min([x, across - x, down - z], axis=0)

    @cached_property
    def _source_cells(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
        place = self.sources / self.spacing
        cell = np.minimum(place, np.array(self.shape[::-1]) - 2).astype(np.intp)
        (right, down), (column, row) = (place - cell).T, cell.T
        weights = np.array([1 - down, down])[:, None] * np.array([1 - right, right])
        return row + np.arange(2)[:, None, None], column + np.arange(2)[:, None], weights

    def source_wavenumbers(self, speed: NDArray[np.floating]) -> Array:
        rows, columns, weights = self._source_cells
        return 2 * np.pi * self.frequency / (speed[rows, columns] * weights).sum(axis=(0, 1))


def surrounded(
    speed: NDArray[np.floating], problem: Problem, width: float, block: int
) -> tuple[NDArray[np.floating], Problem]:
    """The same job inside a matched layer, past a margin that holds the sources' near fields."""
    beside, below = (int(width * problem.reach_in_widths / step) + 1 for step in problem.spacing)
    speed = np.pad(speed, ((0, below), (beside, beside)), "edge")
    shift = beside * problem.spacing[0], 0
    wider = replace(
        problem,
        shape=speed.shape,
        source_bytes=(problem.sources + shift).tobytes(),
        receiver_bytes=(problem.receivers + shift).tobytes(),
    )
    span, echo = math.hypot(*wider.extent), ECHO_SHARE * problem.tolerance
    return speed, replace(wider, layer=thicknesses(span, HIGHEST_PHASE / width, echo, block))


class SourceGroup:
    """Some of a problem's sources on one discretisation: their loads, and reading their fields."""

    def __init__(
        self, problem: Problem, shared: Discretisation, members: range, width: float
    ) -> None:
        reach = width * problem.reach_in_widths
        self.beside_a_side = problem.beside_a_side(width)[members]
        self.loads = Loads(shared, problem.sources[members], width, reach)
        receivers = problem.receiver_groups
        discs = on_lattices(recording(problem, members, width).disc_points)
        self.strip = strip_at(shared, np.concatenate([lines.z for _, lines in receivers + discs]))
        #: The rows of the mesh's grid that the receivers read, and all their places.
        self.rows = self.strip.rows
        self.wanted = self.rows[:, None] * shared.mesh.shape[1] + np.arange(shared.mesh.shape[1])
        self.at_receivers = Interpolation(shared, receivers, self.rows)
        self.in_discs = Interpolation(shared, discs, self.rows)
        loaded = self.loads.places.reshape(len(members), -1)
        self._route = partial(route, shared.dissection, loaded, self.wanted.ravel())
        self.route = self._route()

    @cached_property
    def reversible_route(self) -> Route:
        return self._route(reversible=True)


def _bytes_held(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, bytes):
        return len(value)
    if isinstance(value, tuple | list):
        return sum(map(_bytes_held, value))
    if isinstance(value, Problem):  # what it has derived is shared by all its entries
        return _bytes_held([value.source_bytes, value.receiver_bytes])
    return _bytes_held(list(vars(value).values())) if _is_ours(value) else 100


def _is_ours(value: Any) -> bool:
    return type(value).__module__.startswith("wavecast.")


def _key(*arguments: Any) -> tuple[Any, ...]:
    # A key that held a discretisation would keep it alive outside the budget.
    return tuple(a.identity if isinstance(a, Discretisation) else a for a in arguments)


def _kept(function: Any) -> Any:
    """Remember recent results within a budget; threads that need the same one wait for it."""

    @cached(LRUCache(CACHE_BYTES, _bytes_held), _key, condition=Condition())
    def with_key(*arguments: Any) -> Any:
        return function(*arguments), _key(*arguments)  # keys hold positions, so they count too

    return lambda *arguments: with_key(*arguments)[0]


@_kept
def discretisation(
    mesh: Mesh, shape: tuple[int, int], cell_points: int, dtype: type[np.floating]
) -> Discretisation:
    return Discretisation(mesh, shape, cell_points, dtype)


@_kept
def source_group(
    problem: Problem, shared: Discretisation, members: range, width: float
) -> SourceGroup:
    return SourceGroup(problem, shared, members, width)


@_kept
def recording(problem: Problem, members: range, width: float) -> Recording:
    radius, reach = min(problem.spacing) / 2, width * problem.reach_in_widths
    sources = problem.sources[members]
    return Recording(sources, problem.receivers, problem.extent, radius, width, reach)
