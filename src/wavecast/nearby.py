"""Which receivers lie near a source, and what one reads at the source itself.

The field is infinite there, so such a receiver gets the mean over a disc around the source, or over
the part of that disc inside the domain. The solver and born must agree on this to be compared.
"""

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import NDArray

type Array = NDArray[np.floating]
type Indices = NDArray[np.intp]

# The mean of log r over a disc is its value at this fraction of the radius.
LOG_RADIUS = np.exp(-0.5)

# The unit disc's rule has 4 radii and 8 angles. r = u² tames the logarithm.
_GAUSS_POINTS, _GAUSS_WEIGHTS = leggauss(4)
_U, _ANGLES = (_GAUSS_POINTS + 1) / 2, (np.arange(8) + 0.5) * np.pi / 4
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_WEIGHTS = (_GAUSS_WEIGHTS / 2 * _U**3).repeat(len(_ANGLES))


def coincide(distance: Array, radius: float, extent: tuple[float, float]) -> NDArray[np.bool_]:
    """Whether a source and a receiver differ only by rounding, for a disc of this radius."""
    return distance <= 1e-6 * radius + 1e-12 * max(extent)


def pairs_within(
    reach: float, sources: Array, receivers: Array, radius: float, extent: tuple[float, float]
) -> tuple[Indices, Indices]:
    """Rows of (source, receiver) nearer than `reach`: those apart, and those that `coincide`."""
    x, z = receivers.T.copy()
    z[z == 0] = np.inf  # The field is 0 on the free surface.
    near = [np.flatnonzero((x - at_x) ** 2 + (z - at_z) ** 2 < reach**2) for at_x, at_z in sources]
    source = np.arange(len(sources)).repeat([len(found) for found in near])
    pairs = np.column_stack([source, np.concatenate(near)])
    together = coincide(np.hypot(*(sources[source] - receivers[pairs[:, 1]]).T), radius, extent)
    return pairs[~together], pairs[together]


def disc_rule(
    centres: Array, radius: float, extent: tuple[float, float]
) -> tuple[Array, Array, Indices]:
    """The points of the discs' means, each one's share, and the row of its centre."""
    around = centres[:, None] + (radius * _U[:, None, None] ** 2 * _DIRECTIONS).reshape(-1, 2)
    inside = ((around >= 0) & (around <= extent)).all(axis=-1)
    shares = _WEIGHTS / (inside @ _WEIGHTS)[:, None]
    return around[inside], shares[inside], np.nonzero(inside)[0]
