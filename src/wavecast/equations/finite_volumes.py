"""What the one-dimensional MUSCL–Hancock schemes share: the limiter and the choice of steps."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np

from wavecast.equations.grids import Array
from wavecast.equations.settings import MOST_STEPS
from wavecast.simd import inlined

COURANT = 0.8
GHOSTS = 2  # cells beyond each end


def march(
    advance: Callable[[float], bool], stored: Array, times: Sequence[float], advice: str
) -> Array:
    """Copies of `stored`, a view of what `advance(duration)` moves on, at each of the times."""
    frames = np.empty((len(times), *stored.shape))
    for frame, duration in zip(frames, np.diff(times, prepend=0.0).tolist(), strict=True):
        if not advance(duration):
            raise ValueError(
                f"The solution broke down, or needs over {MOST_STEPS:,} steps between two of the "
                f"times. {advice}"
            )
        frame[:] = stored
    return frames


@inlined
def limited_slope(before: float, here: float, after: float) -> float:
    """Van Leer's monotonised central difference, without branches."""
    left, right = 2 * (here - before), 2 * (after - here)
    central = 0.25 * (left + right)
    return max(0.0, min(min(left, right), central)) + min(0.0, max(max(left, right), central))


@inlined
def next_step(remaining: float, rates: Array, bits: Any) -> float:
    """The step that divides the remaining time evenly and is stable at every cell's rate.

    It is NaN if a rate is, or too many steps are needed. `bits` views `rates` as integers: these
    sort as the rates do, with NaN on top, and their maximum vectorises.
    """
    top = 0
    for cell in range(len(bits)):
        top = max(top, bits[cell] & 0x7FFF_FFFF_FFFF_FFFF)
    bits[0] = top
    steps = remaining * rates[0] / COURANT
    return remaining / max(1, ceil(steps)) if steps <= MOST_STEPS else np.nan
