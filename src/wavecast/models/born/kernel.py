"""`stages.run_stages` compiled for the CPU: a case stays in cache through all of its stages.

The x axis is its own mirror image, so its transform acts on the even and odd parts of a field,
at half the cost. Fields are stored (x, real or imaginary, z).
"""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast.models.born.basis import Basis
from wavecast.models.born.medium import Medium
from wavecast.models.born.vectors import (
    filled,
    minus,
    plus,
    plus_times,
    product,
    read,
    resolvent,
    scaled,
    times,
    write,
)
from wavecast.simd import Pointer, aligned_empty, at, inlined, lanes, load, routine, total

type Array = NDArray[Any]

# The fields of `stages.Stage`.
SHIFT, GAIN, ROUGH_GAIN, ROUGH_POLE, ROUGH_STEP, SMOOTHING, TILT, SHARE = range(8)


class Tables(NamedTuple):
    x_products: Array  # (to or from the modes, even or odd, nx / 2, nx / 2)
    z_products: Array  # (to or from the modes, nz, nz)
    eigenvalues: Array
    left: Array  # each x mode at the left side
    bottom: Array  # each z mode at the bottom
    densities: Array  # of a unit source on the bottom, along z; then of one on the left side


@lru_cache(maxsize=16)
def _tables(basis: Basis) -> Tables:
    (x_to, z_to), (x_from, z_from) = basis.to_modes, basis.from_modes
    half = len(x_to) // 2
    parts = (
        np.array([x_to[:, :half].chunk(2), x_from[:half].chunk(2, dim=1)]),
        np.array([z_to.T, z_from.T]),
        basis.eigenvalues,
        x_from[0],
        z_from[-1],
        np.r_[basis.on_bottom, 1 / basis.x.weights[0]],
    )
    tables = Tables(*(aligned_empty(tuple(part.shape), np.float32) for part in parts))
    for table, part in zip(tables, parts, strict=True):
        table[...] = part
    return tables


def run_stages(basis: Basis, medium: Medium, table: Tensor, residual: Tensor) -> Tensor:
    fields = torch.empty(residual.shape, dtype=torch.cfloat, device="cpu")
    given = (
        medium.potential,
        medium.absorption,
        medium.damping,
        medium.roughness,
        medium.detail,
        medium.impedance,
        table,
        residual,
    )
    arrays = [part.contiguous().numpy(force=True) for part in given] + [fields.numpy()]
    run, threads = partial(_run, _tables(basis)), min(torch.get_num_threads(), len(fields))
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, *(np.array_split(array, threads) for array in arrays)))
    else:
        run(*arrays)
    return fields


@routine
def _run(
    tables: Tables,
    potential: Array,
    absorption: Array,
    damping: Array,
    roughness: Array,
    detail: Array,
    impedance: Array,
    stages: Array,
    loads: Array,
    fields: Array,
) -> None:
    nx, nz = tables.eigenvalues.shape
    # The two extra rows hold the even and odd sources on the left and right sides.
    work = aligned_empty((4, nx + 2, 2, nz), np.float32)
    media = aligned_empty((5, nx, nz), np.float32)
    size = work[0].size
    field, residual = at(work, 0), at(work, size)
    one, other = at(work, 2 * size), at(work, 3 * size)
    for case in range(len(loads)):
        kappa = impedance[case]
        for i in range(nx):
            for j in range(nz):
                media[0, i, j] = potential[case, i, j]
                media[1, i, j] = absorption[case, i, j] - kappa * tables.densities[j]
                media[2, i, j] = damping[case, i, j]
                media[3, i, j], media[4, i, j] = roughness[case, i, j], detail[case, i, j]
                work[1, i, 0, j], work[1, i, 1, j] = loads[case, i, j].real, loads[case, i, j].imag
        work[0] = 0
        for stage in stages[case]:
            _drive(tables, stage, at(media, 0), residual, one)
            _along_x(other, at(tables.x_products, 0), one, nx, nz)
            product(one, other, at(tables.z_products, 0), 2 * nx, nz, nz)
            _divide(tables, stage, kappa, one, other)
            product(other, one, at(tables.z_products, nz * nz), 2 * nx + 4, nz, nz)
            _along_x(one, at(tables.x_products, nx * nx // 2), other, nx, nz)
            _correct(tables, stage, at(media, 0), one, at(other, 2 * nx * nz), field, residual)
        for i in range(nx):
            for j in range(nz):
                fields[case, i, j] = complex(work[0, i, 0, j], work[0, i, 1, j])


@inlined
def _along_x(out: Pointer, matrices: Pointer, parts: Pointer, nx: int, nz: int) -> None:
    half = nx // 2
    product(out, matrices, parts, half, 2 * nz, half)
    product(at(out, nx * nz), at(matrices, half * half), at(parts, nx * nz), half, 2 * nz, half)


@inlined
def _drive(tables: Tables, stage: Array, media: Pointer, residual: Pointer, parts: Pointer) -> None:
    """g = p r and r = r - g; `parts` gets the even and odd parts of g."""
    nx, nz = tables.eigenvalues.shape
    pole, gain = filled(media, stage[SHIFT].conjugate()), filled(media, stage[GAIN])
    rough_gain, rough_pole = filled(media, stage[ROUGH_GAIN]), filled(media, stage[ROUGH_POLE])
    rough_step, tilt = filled(media, stage[ROUGH_STEP]), filled(media, stage[TILT])
    smoothing = stage[SMOOTHING].real

    def update(i: int, j: int) -> Any:
        node, place = i * nz + j, 2 * i * nz + j
        rough, detail = read(media, 3 * nx * nz + node, nx * nz)
        inverse = resolvent(
            load(media, node) - smoothing * detail, plus(pole, scaled(rough, rough_pole))
        )
        factor = plus(scaled(rough, rough_step), scaled(detail, tilt))
        factor = plus_times(factor, plus(gain, scaled(rough, rough_gain)), inverse)
        r = read(residual, place, nz)
        g = times(scaled(load(media, 2 * nx * nz + node), factor), r)
        write(residual, place, nz, minus(r, g))
        return g

    for i in range(nx // 2):
        for j in range(0, nz, lanes(media)):
            near, far = update(i, j), update(nx - 1 - i, j)
            write(parts, 2 * i * nz + j, nz, plus(near, far))
            write(parts, (2 * i + nx) * nz + j, nz, minus(near, far))


@inlined
def _divide(
    tables: Tables, stage: Array, kappa: float, modes: Pointer, multiplier: Pointer
) -> None:
    """From the modes of g to those of d, with the sides' sources in the two rows after them."""
    nx, nz = tables.eigenvalues.shape
    shift, zero, half = filled(modes, stage[SHIFT]), filled(modes, 0j), nx // 2
    absorbing = np.complex64(1j) * kappa
    both = filled(modes, 2 * absorbing)
    for parity in range(2):
        for j in range(0, nz, lanes(modes)):
            value = response = zero
            for m in range(parity * half, (parity + 1) * half):
                factor = resolvent(load(at(tables.eigenvalues, 0), m * nz + j), shift)
                mode = times(factor, read(modes, 2 * m * nz + j, nz))
                write(multiplier, 2 * m * nz + j, nz, factor)
                write(modes, 2 * m * nz + j, nz, mode)
                value = plus(value, scaled(tables.left[m], mode))
                response = plus(response, scaled(tables.left[m] * tables.left[m], factor))
            feedback = resolvent(1 + zero[0], times(both, response))
            write(modes, 2 * (nx + parity) * nz + j, nz, times(times(both, value), feedback))
    for m in range(nx):
        value = response = zero
        for j in range(0, nz, lanes(modes)):
            place, end = 2 * m * nz + j, load(at(tables.bottom, 0), j)
            factor = read(multiplier, place, nz)
            sides = scaled(tables.left[m], read(modes, 2 * (nx + (m >= half)) * nz + j, nz))
            mode = plus_times(read(modes, place, nz), factor, sides)
            write(modes, place, nz, mode)
            value = plus(value, scaled(end, mode))
            response = plus(response, scaled(end * end, factor))
        loop = 1 - absorbing * complex(total(response[0]), total(response[1]))
        source = absorbing * complex(total(value[0]), total(value[1])) * loop.conjugate()
        bottom = scaled(1 / (loop.real**2 + loop.imag**2), filled(modes, source))
        for j in range(0, nz, lanes(modes)):
            place, end = 2 * m * nz + j, load(at(tables.bottom, 0), j)
            factor = scaled(end, read(multiplier, place, nz))
            write(modes, place, nz, plus_times(read(modes, place, nz), factor, bottom))


@inlined
def _correct(
    tables: Tables,
    stage: Array,
    media: Pointer,
    parts: Pointer,
    sides: Pointer,
    field: Pointer,
    residual: Pointer,
) -> None:
    """y = y + ω d and r = r - s + (V - σ) d, from the even and odd parts of d and s."""
    nx, nz = tables.eigenvalues.shape
    shift, share = filled(media, stage[SHIFT]), filled(media, stage[SHARE])

    def update(i: int, j: int, d: Any) -> None:
        node, place = i * nz + j, 2 * i * nz + j
        potential = minus(read(media, node, nx * nz), shift)
        write(field, place, nz, plus_times(read(field, place, nz), share, d))
        write(residual, place, nz, plus_times(read(residual, place, nz), potential, d))

    for i in range(nx // 2):
        for j in range(0, nz, lanes(media)):
            even, odd = read(parts, 2 * i * nz + j, nz), read(parts, (2 * i + nx) * nz + j, nz)
            update(i, j, plus(even, odd))
            update(nx - 1 - i, j, minus(even, odd))
    for j in range(0, nz, lanes(media)):
        even, odd = read(sides, j, nz), read(sides, 2 * nz + j, nz)
        for place, source in ((j, plus(even, odd)), (2 * (nx - 1) * nz + j, minus(even, odd))):
            left = minus(read(residual, place, nz), scaled(tables.densities[nz] / 2, source))
            write(residual, place, nz, left)
