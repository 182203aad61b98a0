"""The coarsest level of a Daubechies wavelet transform, as matrices.

Signals are extended by their mirror images, and coefficients are placed as PyWavelets places them.
"""

from math import comb, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Doubles = NDArray[np.float64]


def filters(order: int) -> tuple[Doubles, Doubles]:
    """The low-pass and high-pass filters of the wavelet with `order` vanishing moments."""
    # The squared gain is cos²ⁿ(ω/2) P(y), with y = sin²(ω/2) = (2 - z - 1/z) / 4.
    y = np.roots([comb(order - 1 + k, k) for k in reversed(range(order))])
    inner = [min(np.roots([1, 4 * root - 2, 1]), key=abs) for root in y]
    low = np.poly([-1.0] * order + inner).real.astype(np.float64)
    low *= sqrt(2) / low.sum()
    return low, low[::-1] * (-1.0) ** np.arange(2 * order)


def coarsest_level(size: int, order: int, levels: int) -> tuple[Doubles, Doubles]:
    """The analysis, from `size` values to the last approximation then detail, and the synthesis.

    The synthesis takes all finer details as zero.
    """
    low, high = filters(order)
    analysis = synthesis = sparse.eye_array(size)
    for level in range(1, levels + 1):
        steps = [_halving(size, taps) for taps in ((low, high) if level == levels else (low,))]
        analysis = sparse.vstack([down for down, _ in steps]) @ analysis
        synthesis = synthesis @ sparse.hstack([up for _, up in steps])
        size = steps[0][0].shape[0]
    return analysis.toarray(), synthesis.toarray()


def _halving(size: int, taps: Doubles) -> tuple[sparse.coo_array, sparse.coo_array]:
    """Filter and keep every other value; and that band's share of the way back."""
    count = (size + len(taps) - 1) // 2
    rows, tap = np.indices((count, len(taps))).reshape(2, -1)
    points = 2 * rows + tap + 2 - len(taps)
    mirrored = np.minimum(points % (2 * size), (-1 - points) % (2 * size))
    inside = points == mirrored
    return (
        sparse.coo_array((taps[tap], (rows, mirrored)), (count, size)),
        sparse.coo_array((taps[tap] * inside, (mirrored, rows)), (size, count)),
    )
