"""Truncated Fourier transforms of one sample's field, a strip at a time.

Between the two axes' transforms, *lines* are (part, kx, channel, lane) for one strip, and *planes*
are (z, part, kx · channel) for all. A spectrum is (kz, sample, part, kx · channel).

A line has only the transform along z, from planes that are (point, channel).
"""

from typing import NamedTuple

from wavecast.models.fused.products import Floats, Matrix, apply, copy, rows_at, transpose
from wavecast.models.fused.vectors import LANES
from wavecast.simd import Pointer, at, store, subroutine, zeros


class Transform(NamedTuple):
    """To the modes and back, or the adjoints of back and to. On a line, x's have no rows."""

    to_x: Matrix
    to_z: Matrix
    from_z: Matrix
    from_x: Matrix


class Workspace(NamedTuple):
    strip: Floats  # (x, channel, lane)
    lines: Floats
    planes: Floats
    modes: Floats  # (kz, part, kx · channel): one sample's spectrum
    spare: Floats


@subroutine
def analyse_strip(dft: Transform, strip: Pointer, index: int, work: Workspace) -> None:
    width, step = work.strip.shape[1], work.planes.shape[2]
    size, columns = width * LANES, dft.to_x.rows // 2 * width
    if dft.to_x.rows == 0:
        for x in range(2):
            planes = rows_at(work.planes, (2 * index + x) * LANES * step, step)
            transpose(planes, rows_at(strip, x * size, LANES), width, LANES)
        return
    for c in range(0, size, LANES):
        source, target = rows_at(strip, c, size), rows_at(work.lines, c, size)
        apply(dft.to_x, source, target, at(work.spare, 0), False)
    for part in range(2):
        planes = rows_at(work.planes, (2 * index * LANES + part) * step, 2 * step)
        transpose(planes, rows_at(work.lines, part * columns * LANES, LANES), columns, LANES)


@subroutine
def finish_analysis(dft: Transform, spectrum: Floats, sample: int, work: Workspace) -> None:
    """After every strip of the sample."""
    step = work.planes.shape[2]
    for j in range(0, (dft.to_x.rows // 2 or 1) * work.strip.shape[1], LANES):
        source, target = rows_at(work.planes, j, step), rows_at(work.modes, j, step)
        apply(dft.to_z, source, target, at(work.spare, 0), False)
    for kz in range(len(spectrum)):
        into = at(spectrum, (kz * spectrum.shape[1] + sample) * 2 * step)
        copy(into, at(work.modes, kz * 2 * step), 2 * step)


@subroutine
def start_synthesis(dft: Transform, spectrum: Floats, sample: int, work: Workspace) -> None:
    """Before any strip of the sample."""
    step = work.planes.shape[2]
    for kz in range(len(spectrum)):
        own = at(spectrum, (kz * spectrum.shape[1] + sample) * 2 * step)
        copy(at(work.modes, kz * 2 * step), own, 2 * step)
    for j in range(0, (dft.to_x.rows // 2 or 1) * work.strip.shape[1], LANES):
        source, target = rows_at(work.modes, j, step), rows_at(work.planes, j, step)
        apply(dft.from_z, source, target, at(work.spare, 0), False)
    for i in range(dft.from_z.rows * step, work.planes.size, LANES):
        store(at(work.planes, 0), i, zeros(work.planes))


@subroutine
def synthesise_strip(dft: Transform, strip: Pointer, index: int, work: Workspace) -> None:
    width, step = work.strip.shape[1], work.planes.shape[2]
    size, columns = width * LANES, dft.to_x.rows // 2 * width
    if dft.to_x.rows == 0:
        for x in range(2):
            planes = rows_at(work.planes, (2 * index + x) * LANES * step, step)
            transpose(rows_at(strip, x * size, LANES), planes, LANES, width)
        return
    for part in range(2):
        planes = rows_at(work.planes, (2 * index * LANES + part) * step, 2 * step)
        transpose(rows_at(work.lines, part * columns * LANES, LANES), planes, LANES, columns)
    for c in range(0, size, LANES):
        source, target = rows_at(work.lines, c, size), rows_at(strip, c, size)
        apply(dft.from_x, source, target, at(work.spare, 0), False)
