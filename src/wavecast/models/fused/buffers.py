"""Arrays whose memory is used again.

A step frees and asks for tens of megabytes at a time. The allocator would hand them back to the
system, and touching fresh pages takes longer than the arithmetic on them.
"""

import weakref
from collections import defaultdict
from math import prod

import numpy as np

from wavecast.models.fused.products import Floats
from wavecast.models.fused.vectors import LANES
from wavecast.simd import aligned_zeros

# Transposing a field's last block reads a whole square, and so this far past the end.
SLACK = LANES * LANES


class Buffers:
    """Gives float32 arrays that hold old values. Their memory goes when this object does."""

    def __init__(self) -> None:
        self.free: defaultdict[int, list[Floats]] = defaultdict(list)

    def empty(self, *shape: int) -> Floats:
        # Rounded up to an eighth of a power of two, so that nearly equal sizes share memory.
        count = prod(shape)
        unit = 1 << max(count.bit_length() - 3, 0)
        size = -(-count // unit) * unit
        try:
            memory = self.free[size].pop()
        except IndexError:
            memory = aligned_zeros((size + SLACK,), np.float32)
        # Through a memoryview, so that every view of `array` keeps it, not `memory`, alive.
        array = np.frombuffer(memory.data, np.float32, count)
        weakref.finalize(array, self.free[size].append, memory).atexit = False
        return array.reshape(shape)
