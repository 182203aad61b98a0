"""What sources add at the receivers, whatever the mesh: their near fields S."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast import nearby
from wavecast.simd import loop_kernel
from wavecast.solvers import near_field
from wavecast.solvers.mesh import Indices
from wavecast.solvers.schemes import Array


class Recording:
    """Turns G - S into G. A receiver at a source needs G - S at `disc_points`; see `nearby`."""

    def __init__(
        self,
        sources: Array,
        receivers: Array,
        extent: tuple[float, float],
        disc_radius: float,
        width: float,
        reach: float,
    ) -> None:
        apart, coincident = nearby.pairs_within(reach, sources, receivers, disc_radius, extent)
        centres = sources[coincident[:, 0]]
        self.disc_points, shares, owners = nearby.disc_rule(centres, disc_radius, extent)
        self._pairs = np.concatenate([apart, coincident[owners]])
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
