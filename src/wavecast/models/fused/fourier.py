"""v ↦ [base +] gate · σ((K + W) N v), where the norm N may be absent.

`base` is v itself, or in a Bregman layer the field that an activation made v from.
"""

from typing import NamedTuple

from wavecast.models.fused import modes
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
from wavecast.models.fused.transforms import (
    Transform,
    Workspace,
    analyse_strip,
    finish_analysis,
    start_synthesis,
    synthesise_strip,
)
from wavecast.models.fused.vectors import LANES, prefetch
from wavecast.simd import Pointer, at, inlined, kernel, load, store


class Fourier(NamedTuple):
    """For the backward pass, `dft` and `W` are the adjoints."""

    norm: Norm
    dft: Transform
    K: tuple[Floats, Floats]
    W: Matrix
    bias: Floats
    activation: Activation
    residual: bool
    gates: Floats  # one a sample; 0 skips the sample


class Sums(NamedTuple):
    """Gradients in the weights. All but the matrices have yet to be summed over the lanes."""

    norm: Floats
    K: tuple[Floats, Floats]
    W: Floats
    bias: Floats


@inlined
def _finish(
    layer: Fourier,
    gate: float,
    block: Pointer,
    given: Pointer,
    out: Pointer,
    slopes: Pointer,
    keep: bool,
) -> None:
    """One loop, so that waiting for memory overlaps with the activation's arithmetic."""
    ahead = 2 * len(layer.bias) * LANES
    for c in range(len(layer.bias)):
        i = c * LANES
        prefetch(given, i + ahead)
        value, slope = activated(layer.activation, layer.bias[c] + load(block, i))
        store(out, i, load(given, i) + gate * value if layer.residual else value)
        if keep:
            prefetch(out, i + ahead)
            prefetch(slopes, i + ahead)
            store(slopes, i, slope)


@kernel
def forward(
    layer: Fourier,
    field: Floats,
    base: Floats,
    result: Floats,
    slopes: Floats,
    spectra: tuple[Floats, Floats],
    work: Workspace,
) -> None:
    """The backward pass needs the first of `spectra`, and `slopes`, which may be left empty.

    `result` may be `base` itself.
    """
    _, strips, count, width, _ = field.shape
    size, spare, features = width * LANES, at(work.spare, 0), at(work.spare, work.spare.shape[1])
    for sample, gate in enumerate(layer.gates):
        if gate == 0:
            spectra[0][:, sample] = 0
            continue
        for strip in range(strips):
            given = at(field, (sample * strips + strip) * count * size)
            analyse_strip(
                layer.dft, normalised(layer.norm, given, count, at(work.strip, 0)), strip, work
            )
        finish_analysis(layer.dft, spectra[0], sample, work)
    modes.mix(layer.K, spectra[0], spectra[1], False, work.spare)
    for sample, gate in enumerate(layer.gates):
        whole = strips * count * size
        if gate == 0:
            copy(at(result, sample * whole), at(base, sample * whole), whole)
            continue
        start_synthesis(layer.dft, spectra[1], sample, work)
        for strip in range(strips):
            synthesise_strip(layer.dft, at(work.strip, 0), strip, work)
            for x in range(count):
                start = sample * whole + (strip * count + x) * size
                given, block, out = at(field, start), at(work.strip, x * size), at(result, start)
                source = rows_at(normalised(layer.norm, given, 1, features), 0, LANES)
                apply(layer.W, source, rows_at(block, 0, LANES), spare, True)
                if slopes.size:
                    _finish(layer, gate, block, at(base, start), out, at(slopes, start), True)
                else:
                    _finish(layer, gate, block, at(base, start), out, spare, False)


@inlined
def _before_activation(
    target: Pointer,
    gradient: Pointer,
    slopes: Pointer,
    is_bent: bool,
    gate: float,
    count: int,
    next_read: Pointer,
) -> None:
    for i in range(0, count, LANES):
        value = gate * load(gradient, i)
        store(target, i, value * load(slopes, i) if is_bent else value)
        prefetch(next_read, i)


@kernel
def backward(
    layer: Fourier,
    field: Floats,
    entry_slopes: Floats,
    slopes: Floats,
    spectrum: Floats,
    gradient: Floats,
    spectra: tuple[Floats, Floats],
    sums: Sums,
    learn: bool,
    work: Workspace,
) -> None:
    """Turn the `gradient` in the output into that in the input; if `learn`, add the weights'.

    `entry_slopes` are those of v in `base`. Either kind of slopes is empty if all are 1.
    """
    samples, strips, count, width, _ = field.shape
    size, room = width * LANES, work.spare.shape[1]
    inner, features, spare = at(work.spare, 0), at(work.spare, room), at(work.spare, 2 * room)
    is_bent, is_entered = slopes.size > 0, entry_slopes.size > 0
    either_slopes = at(slopes, 0) if is_bent else at(entry_slopes, 0)
    for sample, gate in enumerate(layer.gates):
        if gate == 0:
            spectra[0][:, sample] = 0
            continue
        for strip in range(strips):
            start = (sample * strips + strip) * count * size
            out, bent = at(gradient, start), at(slopes, start)
            _before_activation(at(work.strip, 0), out, bent, is_bent, gate, count * size, out)
            analyse_strip(layer.dft, at(work.strip, 0), strip, work)
        finish_analysis(layer.dft, spectra[0], sample, work)
    modes.mix(layer.K, spectra[0], spectra[1], True, work.spare)
    if learn:
        modes.set_gradient(sums.K, spectrum, spectra[0], samples, work.spare)
    for sample, gate in enumerate(layer.gates):
        if gate == 0:
            continue
        start_synthesis(layer.dft, spectra[1], sample, work)
        for strip in range(strips):
            synthesise_strip(layer.dft, at(work.strip, 0), strip, work)
            for x in range(0, count, 2):
                start = ((sample * strips + strip) * count + x) * size
                given, blocks, out = at(field, start), at(work.strip, x * size), at(gradient, start)
                bent, following = at(slopes, start), at(given, 2 * size)
                _before_activation(inner, out, bent, is_bent, gate, 2 * size, following)
                if learn:
                    source = normalised(layer.norm, given, 2, features)
                    add_outer(sums.W, inner, source, width, layer.W.paired, spare)
                for i in (0, size):
                    add(at(sums.bias, 0), at(inner, i), size)
                    for j in range(2 * size + i, 3 * size + i, LANES):
                        prefetch(out, j)
                        prefetch(either_slopes, start + j)
                    apply(layer.W, rows_at(inner, i, LANES), rows_at(blocks, i, LANES), spare, True)
                    back_through_norm(layer.norm, at(given, i), at(blocks, i), sums.norm)
                if is_entered:
                    set_product(blocks, blocks, at(entry_slopes, start), 1.0, 2 * size)
                if layer.residual:
                    add(out, blocks, 2 * size)
                else:
                    copy(out, blocks, 2 * size)
