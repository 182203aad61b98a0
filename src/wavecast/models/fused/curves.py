"""An activation at the start of a step, as in a Bregman layer, over a whole field.

It is a kernel of its own, so that a model without one compiles none of this.
"""

from math import factorial, log, pi
from typing import Any, NamedTuple

from wavecast.models.fused.pointwise import Activation, activated
from wavecast.models.fused.products import Floats
from wavecast.models.fused.vectors import (
    LANES,
    absolute,
    filled,
    if_above,
    nearest,
    power_of_two,
    prefetch,
    square_root,
)
from wavecast.simd import at, inlined, kernel, load, reciprocal, store

SIMPLE, SOFTPLUS, SIGMOID, TANH, ISRU, SINE, SQUAREPLUS = range(7)

# Taylor's series, each cut where float32 no longer sees the rest on the interval that it serves.
_HALVING = tuple((-log(2)) ** n / factorial(n) for n in range(7))
_ARTANH = tuple(1 / (2 * n + 1) for n in range(7))
_SINE = tuple((-1) ** n / factorial(2 * n + 1) for n in range(7))
_COSINE = tuple((-1) ** n / factorial(2 * n) for n in range(7))
# Smaller powers of ½ are taken as zero, short of denormal numbers, which are slow.
_MOST_HALVINGS = 44.0
_LOG2_E = 1 / log(2)
_AHEAD = 64 * LANES


class Curve(NamedTuple):
    kind: int
    beta: float = 1.0  # SoftPlus's
    simple: Activation = Activation(False, 1.0)


@inlined
def _series(coefficients: tuple[float, ...], x: Any) -> Any:
    a, b, c, d, e, f, g = coefficients
    return a + x * (b + x * (c + x * (d + x * (e + x * (f + g * x)))))


@inlined
def _decay(rate: float, x: Any) -> Any:
    """exp(−rate |x|)."""
    halvings, most = rate * _LOG2_E * absolute(x), filled(_MOST_HALVINGS)
    whole = nearest(if_above(most, halvings, halvings, most))
    value = power_of_two(0 - whole) * _series(_HALVING, halvings - whole)
    return if_above(halvings, most, filled(0), value)


@inlined
def _softplus(beta: float, x: Any) -> tuple[Any, Any]:
    decay, zero = _decay(beta, x), filled(0)
    both = reciprocal((1 + decay) * (2 + decay))  # One division serves for two.
    ratio, above = decay * (1 + decay) * both, (2 + decay) * both
    # ln(1 + e) = 2 artanh(e / (2 + e))
    value = if_above(x, zero, x, zero) + 2 / beta * ratio * _series(_ARTANH, ratio * ratio)
    return value, if_above(x, zero, above, decay * above)


@inlined
def _smooth(curve: Curve, x: Any) -> tuple[Any, Any]:
    """The value and the derivative."""
    if curve.kind == SOFTPLUS:
        return _softplus(curve.beta, x)
    if curve.kind == SIMPLE:
        return activated(curve.simple, x)
    if curve.kind == SINE:
        size, end = absolute(x), filled(pi / 2)
        square = x * x
        value = if_above(size, end, x * reciprocal(size), x * _series(_SINE, square))
        return value, if_above(size, end, filled(0), _series(_COSINE, square))
    if curve.kind >= ISRU:
        root = square_root(1 + x * x)
        inverse = reciprocal(root)
        if curve.kind == ISRU:
            return x * inverse, inverse * inverse * inverse
        return 0.5 * (x + root), 0.5 * (x + root) * inverse
    decay = _decay(2.0 if curve.kind == TANH else 1.0, x)
    above = reciprocal(1 + decay)
    value, slope = if_above(x, filled(0), above, decay * above), decay * above * above
    return (2 * value - filled(1), 4 * slope) if curve.kind == TANH else (value, slope)


@kernel
def activate(curve: Curve, field: Floats, values: Floats, slopes: Floats) -> None:
    """`slopes` may be left empty."""
    for i in range(0, field.size, LANES):
        value, slope = _smooth(curve, load(at(field, 0), i))
        prefetch(at(values, 0), i + _AHEAD)
        store(at(values, 0), i, value)
        if slopes.size:
            prefetch(at(slopes, 0), i + _AHEAD)
            store(at(slopes, 0), i, slope)
