"""Point sources on born's grid, and the detail near them that the grid cannot hold.

The grid's answer lacks the high modes of the source's singularity. Those hardly feel the medium,
so they are the exact near field S of `solvers.near_field` less the grid's own version of S. Both
are series in iκ, where κ is the wavenumber at the source.
"""

from functools import lru_cache
from math import factorial, inf, nextafter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast import nearby
from wavecast.grid import Matrix
from wavecast.models.born.axis import Axis
from wavecast.solvers import near_field
from wavecast.solvers.schemes import Array, gauss

TERMS = near_field.IMAGE_TERMS
# The near field's width in steps of the grid, and its reach in widths.
WIDTH, REACH = 2.0, 3.0


def loads(x: Axis, z: Axis, sources: Matrix) -> Matrix:
    """(sources, x, z): each unit source as a density at the nodes."""
    along_x, along_z = x.values(sources[:, 0]) / x.weights, z.values(sources[:, 1]) / z.weights
    return along_x[:, :, None] * along_z[:, None]


def spanning(x: Axis, z: Axis, sources: Matrix) -> tuple[Matrix, Matrix]:
    """(sources, count) and (count, x, z): the `loads` as sums of as few others as are at hand.

    Sources at one depth need no more loads than there are nodes along x.
    """
    if len(sources) <= len(x.weights) or np.ptp(sources[:, 1]):
        return np.eye(len(sources)), loads(x, z, sources)
    on_nodes = np.column_stack([x.positions, np.full_like(x.positions, sources[0, 1])])
    return x.values(sources[:, 0]), loads(x, z, on_nodes)


def grid_series(x: Axis, z: Axis, sources: Matrix, width: float) -> Matrix:
    """(sources, TERMS, x, z): the grid's S, in powers of iκ × width."""
    # t = T u⁴ crowds the points at early times, where the high modes live.
    places, weights = gauss(16)
    times, weights = width**2 / 4 * places**4, width**2 * places**3 * weights
    along_x = _heat_kernels(x, sources[:, 0], times, width)
    along_z = _heat_kernels(z, sources[:, 1], times, width)
    series = np.zeros((len(sources), TERMS, len(x.weights), len(z.weights)))
    for m, n, j in np.ndindex(TERMS, TERMS, TERMS):
        if m + n + 2 * j < TERMS:
            exponential = weights * (-times / width**2) ** j / factorial(j)
            series[:, m + n + 2 * j] += along_x[m].mT * exponential @ along_z[n]
    return series


def _heat_kernels(axis: Axis, positions: Matrix, times: Array, width: float) -> Matrix:
    """(TERMS, sources, times, nodes), fitted to the kernels of a few small real impedances."""
    trials, at_sources = np.linspace(-0.1, 0.1, TERMS), axis.values(positions)
    kernels = [
        ((at_sources @ modes)[:, None] * np.exp(-np.outer(times, values))) @ modes.T
        for values, modes in (_modes(axis, trial / width) for trial in trials)
    ]
    return np.tensordot(np.linalg.inv(np.vander(trials, increasing=True)), kernels, axes=1)


_modes = lru_cache(maxsize=16 * TERMS)(Axis.modes)


class NearPairs(NamedTuple):
    """Receivers within reach of a source. One at a source stands for the points of its disc."""

    source: NDArray[np.intp]
    receiver: NDArray[np.intp]
    series: Array  # (pairs, TERMS): the exact S
    discs: Matrix  # (the first pairs, x, z): the basis's mean over the disc, less its centre value


def near_pairs(
    x: Axis, z: Axis, sources: Matrix, receivers: Matrix, width: float, radius: float
) -> NearPairs:
    extent, reach = (x.length, z.length), nextafter(REACH * width, inf)  # the rim included
    apart, together = nearby.pairs_within(reach, sources, receivers, radius, extent)
    series: list[Array] = []
    discs = np.empty((len(together), len(x.weights), len(z.weights)))
    for disc, centre in zip(discs, sources[together[:, :1]], strict=True):
        points, shares, owners = nearby.disc_rule(centre, radius, extent)
        series.append(shares @ near_field.series(points, centre[owners], extent, width))
        along_x, along_z = np.vstack([points, centre]).T
        disc[:] = x.values(along_x).T * np.r_[shares, -1] @ z.values(along_z)
    series.append(near_field.series(receivers[apart[:, 1]], sources[apart[:, 0]], extent, width))
    source, receiver = np.concatenate([together, apart]).T
    return NearPairs(source, receiver, np.vstack(series)[:, :TERMS], discs)
