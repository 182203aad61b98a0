"""K, which mixes the channels of each mode by its own complex matrix. Always in float32.

K is far larger than a sample's spectrum, so the samples share each reading of it: their real and
imaginary parts fill the lanes. Rows are written in whole vectors, in an order that lets later
ones cover what earlier ones spill.
"""

from wavecast.models.fused.products import Floats, Rows, copy, multiply, rows_at, transpose
from wavecast.models.fused.vectors import LANES, times_i
from wavecast.simd import at, inlined, load, padded, store, subroutine

# The samples of a spectrum are padded to a multiple of this.
GROUP = LANES // 2


@inlined
def _mode(spectrum: Floats, kx: int, kz: int, sample: int, width: int) -> Rows:
    """A row for each part of each sample from `sample` on."""
    _, samples, _, step = spectrum.shape
    return rows_at(spectrum, (kz * samples + sample) * 2 * step + kx * width, step)


@subroutine
def mix(
    K: tuple[Floats, Floats], source: Floats, target: Floats, adjoint: bool, spare: Floats
) -> None:
    modes_x, modes_z, width, _ = K[0].shape
    room, step = spare.shape[1], padded(width) if adjoint else width
    both, lanes, out = at(spare, 0), at(spare, 2 * room), at(spare, 4 * room)
    for kx in range(modes_x):
        for kz in range(modes_z):
            # The real part above the imaginary one, to meet the spectrum above i times it.
            for part in range(2):
                into = at(both, part * width * step)
                mode = at(K[part], (kx * modes_z + kz) * width * width)
                copy(out if adjoint else into, mode, width * width)
                if adjoint:
                    transpose(rows_at(into, 0, step), rows_at(out, 0, width), width, width)
            for sample in range(0, source.shape[1], GROUP):
                given = _mode(source, kx, kz, sample, width)
                transpose(rows_at(lanes, 0, LANES), given, LANES, width)
                for c in range(0, width * LANES, LANES):
                    turned = (-1.0 if adjoint else 1.0) * times_i(load(lanes, c))
                    store(lanes, width * LANES + c, turned)
                mixed, vectors = rows_at(out, 0, LANES), rows_at(lanes, 0, LANES)
                multiply(mixed, rows_at(both, 0, step), vectors, width, 2 * width, False, False)
                transpose(_mode(target, kx, kz, sample, width), mixed, width, LANES)


@subroutine
def set_gradient(
    K: tuple[Floats, Floats], spectrum: Floats, gradient: Floats, samples: int, spare: Floats
) -> None:
    """K = spectrumᴴ gradient for each mode, where `gradient` is that in the mixed spectrum."""
    modes_x, modes_z, width, _ = K[0].shape
    turned, out, step = at(spare, 0), at(spare, 2 * spare.shape[1]), padded(width)
    for kx in range(modes_x):
        for kz in range(modes_z):
            left, right = _mode(spectrum, kx, kz, 0, width), _mode(gradient, kx, kz, 0, width)
            for row in range(0, 2 * samples, 2):
                for j in range(0, width, LANES):
                    real = at(right.data, row * right.step + j)
                    store(turned, row * step + j, load(real, right.step))
                    store(turned, (row + 1) * step + j, -1.0 * load(real, 0))
            for part in range(2):
                rows = rows_at(turned, 0, step) if part else right
                for j in range((width - 1) // LANES * LANES, -1, -LANES):
                    column = rows_at(rows.data, j, rows.step)
                    multiply(rows_at(out, j, width), left, column, width, 2 * samples, False, False)
                copy(at(K[part], (kx * modes_z + kz) * width * width), out, width * width)
