"""Windows spread over a velocity model, resampled onto a data set's grid."""

import copy
import hashlib
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wavecast.grid import hats
from wavecast.seeds import seed_sequence

# Steps of Roberts's R2 sequence, whose every beginning covers the unit square evenly.
PLASTIC_NUMBER = 1.324717957244746
R2_STEPS = np.array([PLASTIC_NUMBER**-1, PLASTIC_NUMBER**-2])
SLACK = 1e-6  # of a cell
PROBED_NODES = 64


class _Axis(NamedTuple):
    side: float  # of a window, in cells
    starts: range  # the nodes at which one may begin

    @property
    def nodes(self) -> int:
        """That a window touches."""
        return max(2, math.ceil(self.side - SLACK) + 1)

    @property
    def covered(self) -> slice:
        """By all the windows together."""
        return slice(self.starts[0], self.starts[-1] + self.nodes)

    def resampling(self, new: int) -> csr_array:
        """(new, nodes). Onto a coarser grid, each node takes its cell's mean, against aliasing."""
        ratio = self.side / (new - 1)
        parts = 1 if ratio < 1 + SLACK else 2 * math.ceil(ratio - SLACK)
        points = np.arange(new)[:, None] + (np.arange(parts) + 0.5) / parts - 0.5
        fractions = (ratio * points.clip(0, new - 1) / (self.nodes - 1)).clip(0, 1)
        return sum(hats(self.nodes, part) for part in fractions.T) / parts


class Windows:
    """The distinct windows of a model, each with its top left corner on a node.

    Args:
        model: What `read_velocity` returns.
        extent: The (width, depth) in m of the domain that the windows fill.
        window: The (width, depth) in m to cut, if not `extent`; or "whole".
        x_range, z_range: The part of the model to cut from, in m.
    """

    def __init__(
        self,
        model: xr.DataArray,
        extent: Sequence[float],
        window: Sequence[float] | str | None = None,
        x_range: Sequence[float] | None = None,
        z_range: Sequence[float] | None = None,
    ):
        self._speed, (nz, nx), steps = model.values, model.shape, model.attrs["spacing"]
        spans = _span("x", nx, steps[0], x_range), _span("z", nz, steps[1], z_range)
        room = [step * (end - first) for step, (first, end) in zip(steps, spans, strict=True)]
        sides = room if isinstance(window, str) else window or extent
        axes = [
            _Axis(side / step, range(first, math.floor(end - side / step + SLACK) + 1))
            for step, (first, end), side in zip(steps, spans, sides, strict=True)
        ]
        self._x, self._z = axes
        self.spacing, self._source = steps, model.attrs["source"]
        if not len(self):
            raise ValueError(
                f"A window of {sides[0]:g} × {sides[1]:g} m does not fit in the {room[0]:g} × "
                f"{room[1]:g} m (width × depth) of {model.attrs['source']}"
                f"{' within x_range and z_range' * bool(x_range or z_range)}. Check spacing; or, "
                "to stretch the model, give a smaller window: [width, depth], or whole."
            )

    def __len__(self) -> int:
        return len(self._x.starts) * len(self._z.starts)

    @cached_property
    def digest(self) -> str:
        """It changes when the model's speeds or spacing do, whichever file holds them."""
        digest = hashlib.sha256(repr((self._speed.shape, self.spacing)).encode())
        digest.update(np.ascontiguousarray(self._speed).data)
        return digest.hexdigest()[:16]

    @cached_property
    def _probe(self) -> list[int]:
        """The speeds at a few fixed nodes, by which a copy in another format is known."""
        nodes = np.random.default_rng(0).integers(self._speed.shape, size=(PROBED_NODES, 2))
        return np.rint(self._speed[*nodes.T]).astype(int).tolist()

    @property
    def columns(self) -> list[int]:
        """The first and the last at which a window begins."""
        return [self._x.starts[0], self._x.starts[-1]]

    @property
    def area(self) -> float:
        """That all the windows cover, over that of one."""
        return math.prod((len(a.starts) - 1) / a.side + 1 for a in (self._x, self._z))

    def region(self) -> dict[str, Any]:
        """The first and last nodes that any window touches, also in m, and of which model."""
        columns, rows = ([a.covered.start, a.covered.stop - 1] for a in (self._x, self._z))
        x, z = np.multiply([columns, rows], np.array(self.spacing)[:, None]).tolist()
        model = {"probe": self._probe, "shape": list(self._speed.shape)}
        return model | {"columns": columns, "rows": rows, "x": x, "z": z}

    def speed_range(self) -> tuple[float, float]:
        """Over all the windows."""
        lows, highs = (extremes[self._x.covered] for extremes in self._extremes)
        return float(lows.min()), float(highs.max())

    @cached_property
    def _extremes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Of each column. Planning asks once for every job."""
        rows = self._speed[self._z.covered]
        return rows.min(axis=0), rows.max(axis=0)

    def beginning_at(self, first: int, last: int) -> "Windows":
        """Only the windows that begin from one column to another."""
        fewer = copy.copy(self)
        fewer._x = self._x._replace(starts=range(first, last + 1))
        return fewer

    def strips(self, shares: Sequence[float], gap: float = 0.0) -> list["Windows"]:
        """Strips from left to right, at least `gap` m apart. No two touch one node.

        Each is as wide as a window, and has its share of the width that is left.
        """
        dx, count, (first, last) = self.spacing[0], len(shares), self.columns
        # From a strip's last window to the next strip's first.
        stride = self._x.nodes - 1 + max(1, math.ceil(gap / dx - SLACK))
        spare = last - first - (count - 1) * stride
        if spare < 0:
            room = last - first + self._x.nodes - 1
            raise ValueError(
                f"{count} regions, each as wide as a window of {self._x.side * dx:g} m, need "
                f"{(room - spare) * dx:g} m, but {self._source} gives {room * dx:g} m. Give a "
                "smaller window: [width, depth], or list further files, each with its own splits."
            )
        ends = np.round(spare * np.cumsum([0, *shares]) / sum(shares)).astype(int).tolist()
        return [
            self.beginning_at(*(first + index * stride + end for end in ends[index : index + 2]))
            for index in range(count)
        ]

    def corners(self, seed: int, stream: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The (column, row) of each window, once, in an order whose every beginning is spread."""
        return itertools.islice(self._order(seed, stream), len(self))

    def cut(self, corners: list[tuple[int, int]], shape: Sequence[int]) -> NDArray[np.float32]:
        """(corners, nz, nx), in m/s."""
        along_z, along_x = self._z.resampling(shape[0]), self._x.resampling(shape[1])
        speeds = np.empty((len(corners), *shape), np.float32)
        for speed, (column, row) in zip(speeds, corners, strict=True):
            piece = self._speed[row : row + self._z.nodes, column : column + self._x.nodes]
            speed[:] = along_z @ piece @ along_x.T
        return speeds

    def _order(self, seed: int, stream: Sequence[str]) -> Iterator[tuple[int, int]]:
        shift = np.random.default_rng(seed_sequence(seed, *stream)).random(2)
        counts, seen = [len(self._x.starts), len(self._z.starts)], set()
        for first in itertools.count(0, 1024):
            points = (shift + np.arange(first, first + 1024)[:, None] * R2_STEPS) % 1
            for column, row in (points * counts).astype(int).tolist():
                if (column, row) not in seen:
                    seen.add((column, row))
                    yield self._x.starts[column], self._z.starts[row]


class Place(NamedTuple):
    model: int
    column: int
    row: int
    mirrored: bool


def places(
    models: Sequence[Windows], samples: range, seed: int, stream: Sequence[str], mirror: bool
) -> list[Place]:
    """Where each of these samples lies. No two are the same, and none depends on their number.

    The models take turns in proportion to their areas, each until it has no window left. With
    `mirror`, each model's mirror image is one more.
    """
    pools = list(itertools.product((False, True)[: 1 + mirror], range(len(models))))
    if samples.stop > (total := sum(len(models[model]) for _, model in pools)):
        raise ValueError(f"There are only {total:,} distinct windows.")

    def turns(pool: int) -> Iterator[tuple[float, int, Place]]:
        mirrored, model = pools[pool]
        own, area = [*stream, str(pool)] if pool else stream, models[model].area
        for turn, corner in enumerate(models[model].corners(seed, own)):
            yield (turn + 0.5) / area, pool, Place(model, *corner, mirrored)

    merged = heapq.merge(*map(turns, range(len(pools))))
    return [place for *_, place in itertools.islice(merged, samples.start, samples.stop)]


def _span(axis: str, nodes: int, step: float, ends: Sequence[float] | None) -> tuple[int, float]:
    """The first node within two positions, and how far the model and they reach, in cells."""
    if ends is None:
        return 0, nodes - 1
    first, end = math.ceil(ends[0] / step - SLACK), min(ends[1] / step, nodes - 1)
    if not 0 <= first < end - SLACK:
        raise ValueError(
            f"{axis}_range is [{ends[0]:g}, {ends[1]:g}], but must rise, and overlap the model's "
            f"0 to {step * (nodes - 1):g} m."
        )
    return first, end
