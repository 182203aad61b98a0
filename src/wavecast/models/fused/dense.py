"""v ↦ [base +] gate · B σ(A N v) at each point, where N and the layer σ(A ·) may be absent.

`base` is v itself, or in a Bregman layer the field that an activation made v from.
The hidden values never leave the first-level cache: the backward pass computes them again.
"""

from typing import NamedTuple

from wavecast.models.fused.pointwise import (
    Activation,
    Norm,
    activated,
    add,
    back_through_norm,
    normalised,
    set_product,
)
from wavecast.models.fused.products import Floats, Matrix, add_outer, apply, copy, rows_at
from wavecast.models.fused.vectors import LANES, prefetch
from wavecast.simd import Pointer, at, inlined, kernel, load, store


class Dense(NamedTuple):
    norm: Norm
    expand: Matrix
    expand_bias: Floats
    activation: Activation
    contract: Matrix
    contract_bias: Floats
    residual: bool
    gates: Floats  # one a sample; 0 skips the sample
    mask: Floats  # (block, lane), a further factor at each point


class Sums(NamedTuple):
    """Gradients in the weights. All but the matrices have yet to be summed over the lanes."""

    norm: Floats
    expand: Floats  # transposed
    expand_bias: Floats
    contract: Floats
    contract_bias: Floats


@inlined
def _mix(matrix: Matrix, source: Pointer, target: Pointer, spare: Pointer) -> None:
    """On two adjacent blocks."""
    for half in range(2):
        block = rows_at(source, half * matrix.columns * LANES, LANES)
        apply(matrix, block, rows_at(target, half * matrix.rows * LANES, LANES), spare, False)


@inlined
def _inner(
    layer: Dense, blocks: Pointer, spare: Floats, with_slopes: bool
) -> tuple[Pointer, Pointer]:
    """What A and B are applied to, for two blocks. σ's derivative goes in the third spare row."""
    room = spare.shape[1]
    features = normalised(layer.norm, blocks, 2, at(spare, 0))
    if layer.expand.rows == 0:
        return features, features
    hidden = at(spare, room)
    _mix(layer.expand, features, hidden, at(spare, 3 * room))
    wide = layer.expand.rows
    for start in (0, wide * LANES):
        for c in range(wide):
            i = start + c * LANES
            value, slope = activated(layer.activation, layer.expand_bias[c] + load(hidden, i))
            store(hidden, i, value)
            if with_slopes:
                store(at(spare, 2 * room), i, slope)
    return features, hidden


@kernel
def forward(layer: Dense, field: Floats, base: Floats, result: Floats, spare: Floats) -> None:
    """`result` may be `base` itself."""
    count, size, size_out = len(layer.mask), field.shape[3] * LANES, result.shape[3] * LANES
    work, mixed = at(spare, 3 * spare.shape[1]), at(spare, 4 * spare.shape[1])
    for sample, gate in enumerate(layer.gates):
        if gate == 0:
            copy(at(result, sample * count * size), at(base, sample * count * size), count * size)
            continue
        for block in range(0, count, 2):
            given = at(field, (sample * count + block) * size)
            kept = at(base, (sample * count + block) * size)
            out = at(result, (sample * count + block) * size_out)
            _mix(layer.contract, _inner(layer, given, spare, False)[1], mixed, work)
            for half in range(2):
                factor = gate * load(at(layer.mask, 0), (block + half) * LANES)
                for c, bias in enumerate(layer.contract_bias):
                    i = half * size_out + c * LANES
                    prefetch(given, 2 * size + i)
                    prefetch(out, 2 * size_out + i)
                    value = factor * (bias + load(mixed, i))
                    store(out, i, load(kept, i) + value if layer.residual else value)


@kernel
def backward(
    layer: Dense,
    transposes: tuple[Matrix, Matrix],
    field: Floats,
    entry_slopes: Floats,
    gradient: Floats,
    result: Floats,
    sums: Sums,
    learn: bool,
    spare: Floats,
) -> None:
    """From the `gradient` in the output, that in the input, and if `learn` those in the weights."""
    count, size, size_out = len(layer.mask), field.shape[3] * LANES, gradient.shape[3] * LANES
    room, wide, paired = spare.shape[1], layer.contract.columns, layer.contract.paired
    slopes, gated = at(spare, 2 * room), at(spare, 4 * room)
    inner, work = at(spare, 5 * room), at(spare, 6 * room)
    for sample, gate in enumerate(layer.gates):
        if gate == 0:
            copy(
                at(result, sample * count * size), at(gradient, sample * count * size), count * size
            )
            continue
        for block in range(0, count, 2):
            given = at(field, (sample * count + block) * size)
            out = at(result, (sample * count + block) * size)
            incoming = at(gradient, (sample * count + block) * size_out)
            for half in range(2):
                factor = gate * load(at(layer.mask, 0), (block + half) * LANES)
                for i in range(half * size_out, (half + 1) * size_out, LANES):
                    store(gated, i, factor * load(incoming, i))
                add(at(sums.contract_bias, 0), at(gated, half * size_out), size_out)
            features, hidden = _inner(layer, given, spare, True)
            if learn:
                add_outer(sums.contract, gated, hidden, wide, paired, work)
            _mix(transposes[1], gated, inner if layer.expand.rows else out, work)
            if layer.expand.rows:
                set_product(inner, inner, slopes, 1.0, 2 * wide * LANES)
                _mix(transposes[0], inner, out, work)
                if learn:
                    add_outer(sums.expand, features, inner, wide, paired, work)
                    for start in (0, wide * LANES):
                        add(at(sums.expand_bias, 0), at(inner, start), wide * LANES)
            for start in (0, size):
                back_through_norm(layer.norm, at(given, start), at(out, start), sums.norm)
            if entry_slopes.size:
                entered = at(entry_slopes, (sample * count + block) * size)
                set_product(out, out, entered, 1.0, 2 * size)
            if layer.residual:
                add(out, incoming, 2 * size)
