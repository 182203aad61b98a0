"""What sources add at the receivers, whatever the mesh: their near fields S."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import loop_kernel
from wavecast.solvers import near_field
from wavecast.solvers.mesh import Indices
from wavecast.solvers.schemes import Array, gauss


class Recording:
    """Turns G - S into G.

    G is infinite at a source. A receiver there gets the mean over a disc around it, or over the
    part of that disc inside the domain, and G - S is needed at `disc_points` for that.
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
        pairs = _pairs_within(reach, sources, receivers)
        distance = np.hypot(*(sources[pairs[:, 0]] - receivers[pairs[:, 1]]).T)
        # Closer than this, the two positions differ only by rounding.
        on_source = distance <= 1e-6 * disc_radius + 1e-12 * max(extent)
        apart, coincident = pairs[~on_source], pairs[on_source]

        offsets, weights = _disc(disc_radius)
        around = sources[coincident[:, 0], None] + offsets
        inside = ((around >= 0) & (around <= extent)).all(axis=-1)
        shares = (weights / (inside @ weights)[:, None])[inside]
        owners = coincident[np.nonzero(inside)[0]]
        self.disc_points: Array = around[inside]

        self._pairs = np.concatenate([apart, owners])
        points = np.concatenate([receivers[apart[:, 1]], self.disc_points])
        self._series = near_field.series(points, sources[self._pairs[:, 0]], extent, width)
        self._shares, self._width = shares, width

    def complete(self, pressures: NDArray[Any], in_discs: NDArray[Any], kappa: Array) -> None:
        """From G - S at (sources, receivers), which becomes G, and at (sources, disc points)."""
        _complete(self._pairs, self._series, self._shares, kappa * self._width, in_discs, pressures)

    def split(self, strengths: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The transpose of `complete` in G - S: strengths at the receivers, and in the discs."""
        count = len(self._shares)
        sources, receivers = self._pairs[len(self._pairs) - count :].T
        apart, in_discs = strengths.copy(), np.zeros((len(strengths), count), strengths.dtype)
        apart[sources, receivers] = 0
        in_discs[sources, np.arange(count)] = self._shares * strengths[sources, receivers]
        return apart, in_discs


@loop_kernel
def _complete(
    pairs: Indices,
    series: Array,
    shares: Array,
    phases: Array,
    in_discs: NDArray[Any],
    pressures: NDArray[Any],
) -> None:
    apart = len(pairs) - len(shares)
    for pair in range(apart, len(pairs)):
        pressures[pairs[pair, 0], pairs[pair, 1]] = 0
    for pair in range(len(pairs)):
        source, re, im = pairs[pair, 0], 0.0, 0.0
        for n in range(series.shape[1] - 2, -1, -2):  # Horner's rule, in (i phase)²
            re = series[pair, n] - phases[source] ** 2 * re
            im = series[pair, n + 1] - phases[source] ** 2 * im
        value = complex(re, phases[source] * im)
        if pair >= apart:
            value = shares[pair - apart] * (value + in_discs[source, pair - apart])
        pressures[source, pairs[pair, 1]] += value


def _pairs_within(reach: float, sources: Array, receivers: Array) -> Indices:
    """Rows of (source, receiver)."""
    x, z = receivers.T.copy()
    z[z == 0] = np.inf  # S is 0 on the free surface
    near = [np.flatnonzero((x - at_x) ** 2 + (z - at_z) ** 2 < reach**2) for at_x, at_z in sources]
    source = np.arange(len(sources)).repeat([len(found) for found in near])
    return np.column_stack([source, np.concatenate(near)])


def _disc(radius: float) -> tuple[Array, Array]:
    """Offsets and weights of a mean over a disc. r = radius × u² tames the logarithm."""
    places, weights = gauss(4)
    angles = (np.arange(8) + 0.5) * np.pi / 4
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = radius * places[:, None, None] ** 2 * directions
    return offsets.reshape(-1, 2), (weights * places**3).repeat(len(angles))
