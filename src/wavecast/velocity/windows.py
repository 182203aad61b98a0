"""Windows spread over a velocity model, resampled onto a data set's grid."""

import hashlib
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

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
        self.spacing = steps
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

    def slowest(self) -> float:
        return float(self._speed[self._z.covered, self._x.covered].min())

    def corners(self, samples: range, seed: int, stream: Sequence[str]) -> list[tuple[int, int]]:
        """The (column, row) at which each of these samples begins. No two are the same."""
        if samples.stop > len(self):
            raise ValueError(f"There are only {len(self):,} distinct windows.")
        return list(itertools.islice(self._order(seed, stream), samples.start, samples.stop))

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
