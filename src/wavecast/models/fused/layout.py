"""Between (sample, channel, *grid) and the kernels' fields, (sample, strip, x, channel, lane)."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wavecast.models.fused.products import Floats
from wavecast.models.fused.vectors import LANES


def blocked(values: Floats, grid: Sequence[int]) -> Floats:
    """The values padded with zeros to `grid`. The result is not contiguous."""
    samples, width = values.shape[:2]
    steps = (2 * LANES,) if len(grid) == 1 else (LANES, 2)
    filled = [-(-size // step) * step for size, step in zip(grid, steps, strict=True)]
    whole = np.zeros((samples, width, *filled), np.float32)
    whole[tuple(map(slice, values.shape))] = values
    if len(grid) == 1:
        return whole.reshape(samples, width, -1, 2, LANES).transpose(0, 2, 3, 1, 4)
    return whole.reshape(samples, width, -1, LANES, filled[1]).transpose(0, 2, 4, 1, 3)


def unblocked(field: Floats, shape: Sequence[int]) -> Floats:
    samples, _, count, width, _ = field.shape
    if len(shape) == 1:
        return field.transpose(0, 3, 1, 2, 4).reshape(samples, width, -1)[..., : shape[0]]
    whole = field.transpose(0, 3, 1, 4, 2).reshape(samples, width, -1, count)
    return whole[..., : shape[0], : shape[1]]


@lru_cache(maxsize=16)
def mask(shape: tuple[int, ...], grid: tuple[int, ...]) -> Floats:
    """(block, lane): one within `shape`, and zero on the rest of a field on `grid`."""
    ones = blocked(np.ones((1, 1, *shape), np.float32), grid)
    return np.ascontiguousarray(ones).reshape(-1, LANES)
