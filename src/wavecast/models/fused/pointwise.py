"""Activations and LayerNorm on one block, with their derivatives."""

from typing import Any, NamedTuple

import numpy as np

from wavecast.models.fused.products import Floats
from wavecast.models.fused.vectors import (
    LANES,
    absolute,
    filled,
    if_above,
    square_root,
)
from wavecast.simd import Pointer, at, inlined, load, reciprocal, store, subroutine, zeros

# Abramowitz and Stegun, 26.2.19: within 1.5e-7, the normal tail is p(x)⁻¹⁶. Its ½ is in p.
_POLYNOMIAL = 2 ** (1 / 16) * np.array(
    [5.3830e-6, 4.88906e-5, 3.80036e-5, 3.2776263e-3, 2.11410061e-2, 4.98673470e-2, 1]
)
_TAIL, _DENSITY = tuple(_POLYNOMIAL), tuple(16 * np.polyder(_POLYNOMIAL))
# The tail stops falling here, at 1e-15, short of denormal numbers, which are slow.
_FARTHEST = 8.0


class Activation(NamedTuple):
    """GELU, or else a line of slope `leak` below 0 and of slope 1 above."""

    gelu: bool
    leak: float


class Norm(NamedTuple):
    """A LayerNorm; absent if its arrays are empty."""

    scale: Floats
    shift: Floats
    epsilon: float


@inlined
def _gelu(x: Any) -> tuple[Any, Any]:
    """x Φ(x) and its derivative."""
    size, zero = absolute(x), filled(0)
    t = if_above(size, filled(_FARTHEST), filled(_FARTHEST), size)
    a, b, c, d, e, f, g = _TAIL
    root = reciprocal(g + t * (f + t * (e + t * (d + t * (c + t * (b + a * t))))))
    tail = root * root
    tail = tail * tail
    tail = tail * tail
    tail = tail * tail
    a, b, c, d, e, f = _DENSITY
    density = (f + t * (e + t * (d + t * (c + t * (b + a * t))))) * root * tail
    slope_below = tail - size * density
    value = if_above(x, zero, x, zero) - size * tail
    return value, if_above(x, zero, 1 - slope_below, slope_below)


@inlined
def activated(kind: Activation, x: Any) -> tuple[Any, Any]:
    """The value and the derivative."""
    if kind.gelu:
        return _gelu(x)
    slope = if_above(x, filled(0), filled(1), filled(kind.leak))
    return slope * x, slope


@inlined
def _moments(norm: Norm, block: Pointer) -> tuple[Any, Any]:
    """The mean over the channels, and one over the standard deviation."""
    width = len(norm.scale)
    # One pass. Measuring from the first channel keeps a large mean from cancelling the variance.
    origin, total, squares = load(block, 0), zeros(block), zeros(block)
    for c in range(1, width):
        offset = load(block, c * LANES) - origin
        total, squares = total + offset, squares + offset * offset
    mean = 1 / width * total
    return origin + mean, reciprocal(
        square_root(norm.epsilon + (1 / width * squares - mean * mean))
    )


@subroutine
def normalised(norm: Norm, blocks: Pointer, count: int, spare: Pointer) -> Pointer:
    """Adjacent blocks after the norm: in `spare`, or where they are if there is no norm."""
    width = len(norm.scale)
    if width == 0:
        return blocks
    for start in range(0, count * width * LANES, width * LANES):
        mean, sharpness = _moments(norm, at(blocks, start))
        for c in range(width):
            standard = (load(blocks, start + c * LANES) - mean) * sharpness
            store(spare, start + c * LANES, norm.shift[c] + norm.scale[c] * standard)
    return spare


@subroutine
def back_through_norm(norm: Norm, block: Pointer, gradient: Pointer, sums: Floats) -> None:
    """Turn the gradient after the norm into that before it, and add to its weights' `sums`."""
    width = len(norm.scale)
    if width == 0:
        return
    mean, sharpness = _moments(norm, block)
    scales, shifts = at(sums, 0), at(sums, width * LANES)
    total, along = zeros(block), zeros(block)
    for c in range(width):
        g = load(gradient, c * LANES)
        weighted = g * (load(block, c * LANES) - mean) * sharpness
        store(scales, c * LANES, load(scales, c * LANES) + weighted)
        store(shifts, c * LANES, load(shifts, c * LANES) + g)
        total, along = total + norm.scale[c] * g, along + norm.scale[c] * weighted
    total, along = 1 / width * total, 1 / width * along * sharpness
    for c in range(width):
        g = norm.scale[c] * load(gradient, c * LANES) - total
        store(gradient, c * LANES, (g - along * (load(block, c * LANES) - mean)) * sharpness)


@inlined
def add(target: Pointer, source: Pointer, count: int) -> None:
    for i in range(0, count, LANES):
        store(target, i, load(target, i) + load(source, i))


@inlined
def set_product(target: Pointer, first: Pointer, second: Pointer, scale: float, count: int) -> None:
    for i in range(0, count, LANES):
        store(target, i, scale * load(first, i) * load(second, i))
