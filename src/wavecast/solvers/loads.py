"""Right-hand sides for the smooth part G - S of each source's field (see `near_field`).

    load(v) = ∫ [exp(κ² T) H_T + (k² - κ²) S] v + ∮ (i k S - ∂S/∂n) v

Each lives on a patch of elements around its source. The 1-D kernels are projected on the
nodes once; a medium then costs a few small products.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavecast.simd import (
    Pointer,
    aligned_empty,
    aligned_zeros,
    at,
    inlined,
    kernel,
    lanes,
    load,
    store,
    zeros,
)
from wavecast.solvers.banded import padded_grids
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.mesh import Axis, Indices
from wavecast.solvers.near_field import IMAGE_TERMS, has_images, heat_kernel
from wavecast.solvers.products import TILE, View, corner, set_product, subtract_product, transposed
from wavecast.solvers.schemes import Array, gauss
from wavecast.solvers.system import System


class Patches(NamedTuple):
    """One axis of every source's patch. All patches have the same count of elements."""

    kernels: NDArray[Any]  # (distinct coordinate, power of iκ × length, time, node + END_COLUMNS)
    basis: NDArray[Any]  # (node, padded slot)
    transposed_basis: NDArray[Any]  # (slot, padded node)
    node_weights: NDArray[Any]
    sources: Indices  # (source, the columns below)
    slots: int
    length: float  # that makes κ a phase, and all the powers' terms of one size


KERNEL, FIRST_NODE, FIRST_SLOT, NEAR_START, NEAR_END = range(5)
# After the nodes: the kernel at the axis's two ends, then its outward slope at each.
END_COLUMNS = 4
# Sources are projected together until they have this many intervals, which bounds the memory.
INTERVALS_AT_ONCE = 1024


def _patches(
    axis: Axis, sources: Array, times: Array, reach: float, dtype: DTypeLike, free_start: bool
) -> Patches:
    # Sources in a line share one coordinate.
    distinct, which = np.unique(sources, return_inverse=True)
    first, _ = axis.locate(np.maximum(distinct - reach, 0))
    last, _ = axis.locate(distinct + reach)
    count = int((last - first).max()) + 1
    first = np.minimum(first, axis.elements - count)
    patch = Axis(axis.scheme, count * axis.step, count)
    # Intervals halve towards the source, down to the narrowest kernel.
    offsets = np.outer([-1, 1], reach / 2 ** np.arange(np.log2(reach / np.sqrt(times.min()))))

    def projected(group: Indices) -> Array:
        """(power, time, source, node + END_COLUMNS)."""
        own, starts = distinct[group, None], first[group, None] * axis.step
        breaks = own - starts + offsets.ravel()
        points, integrals = patch.quadrature(breaks, max(6, len(axis.scheme.nodes) // 2 + 2))
        values, ends = (
            heat_kernel(
                x.ravel(), own.repeat(x.shape[1]), times, axis.length, free_start=free_start
            )
            for x in (starts + points, np.tile([0, axis.length], own.shape))
        )
        shape = len(values), len(times), len(group), -1
        nodal = (integrals @ values.reshape(-1, points.size).T).T.reshape(shape)
        ends = ends.reshape(shape)
        slopes = np.concatenate([0 * ends[:1], ends[:-1]])  # iκ times the kernel, term by term
        return np.concatenate([nodal / patch.node_weights, ends, slopes], axis=-1)

    kernels = np.zeros((len(distinct), IMAGE_TERMS, len(times), patch.nodes + END_COLUMNS))
    mirrored = has_images(distinct, times, axis.length, free_start=free_start)
    step = max(1, INTERVALS_AT_ONCE // (offsets.size + count * (len(axis.scheme.pieces) - 1)))
    for alike in map(np.flatnonzero, (mirrored, ~mirrored)):
        for start in range(0, len(alike), step):
            terms = projected(group := alike[start : start + step])
            kernels[group, : len(terms)] = np.moveaxis(terms, 2, 0)
    kernels /= reach ** np.arange(IMAGE_TERMS)[:, None, None]
    # Products of smaller numbers would be subnormal, and slow.
    kernels[abs(kernels) < 1e-15 * abs(kernels[:, 0]).max()] = 0
    starts = first[which] * len(axis.scheme.nodes), axis.element_slots[first[which], 0]
    near = (sources < reach) & (not free_start), axis.length - sources < reach
    basis = patch.values_at_nodes().toarray()
    return Patches(
        padded_grids(kernels, dtype),
        padded_grids(basis, dtype),
        padded_grids(basis.T, dtype),
        patch.node_weights.astype(dtype),
        np.column_stack([which, *starts, *near]),
        patch.slots,
        reach,
    )


class Loads:
    """The loads of some sources, rows of (x, z) in m, on one discretisation."""

    def __init__(self, shared: Discretisation, sources: Array, width: float, reach: float) -> None:
        mesh, dtype = shared.mesh, shared.dtype
        # t = T u⁴ crowds the points towards 0, where the kernel changes on the scale of the nodes.
        places, weights = gauss(10)
        times = width**2 / 4 * np.r_[places**4, 1]
        self.times = np.stack([times, width**2 * np.r_[places**3 * weights, 0]])
        self.times[1, -1] = 1  # the last time is T itself
        z = _patches(mesh.z, sources[:, 1], times, reach, dtype, free_start=True)
        x = _patches(mesh.x, sources[:, 0], times, reach, dtype, free_start=False)
        self.patches = z, x
        rows = z.sources[:, FIRST_SLOT, None] + np.arange(z.slots)
        columns = x.sources[:, FIRST_SLOT, None] + np.arange(x.slots)
        places = rows[:, :, None] * mesh.shape[1] + columns[:, None, :]
        #: (sources, z slots, padded x slots): where each entry lies in the mesh's grid. The
        #: padding points at the free surface, where a load does nothing.
        self.places: Indices = padded_grids(places, np.intp)
        self.columns = x.slots
        self._width = max(z.kernels.shape[3], x.kernels.shape[3])
        self._scratch_rows = 2 * (2 * len(times) + len(z.basis)) + z.slots + TILE
        self.side_nodes = mesh.z.nodes

    def __call__(self, system: System, kappa: Array) -> NDArray[Any]:
        """(sources, 2, z slots, padded x slots). `kappa` is the wavenumber at each source."""
        dtype = system.weights.dtype
        loads = self.empty(dtype)
        weights = system.weights, system.side_weights, self.side_nodes
        _loads(*self.patches, self.times, kappa, *weights, self.scratch(dtype), loads)
        return loads

    def empty(self, dtype: DTypeLike) -> NDArray[Any]:
        """Zeros on every patch, and room for a product to read past the last."""
        return aligned_zeros((len(self.places) + 1, 2, *self.places.shape[1:]), dtype)[:-1]

    def scratch(self, dtype: DTypeLike) -> NDArray[Any]:
        return aligned_empty((self._scratch_rows, self._width), dtype)


@kernel
def _loads(
    z: Patches,
    x: Patches,
    times: Array,
    kappa: Array,
    weights: NDArray[Any],
    side_weights: NDArray[Any],
    side_nodes: int,
    scratch: NDArray[Any],
    loads: NDArray[Any],
) -> None:
    count, width, rows, columns = times.shape[1], scratch.shape[1], len(z.basis), len(x.basis)
    plane_size = loads.shape[2] * loads.shape[3]
    for s in range(len(loads)):
        down, across, density = near_field_at_nodes(z, x, times, kappa, s, scratch)
        near_side = int(down.imag > 0)
        top, left = z.sources[s, FIRST_NODE], x.sources[s, FIRST_NODE]
        for plane in range(1 + near_side):
            for q in range(rows):
                row = at(density.data, q * density.row + plane * width)
                actual = at(weights, (top + q) * weights.shape[1] + left)
                uniform = weights.dtype.type(kappa[s] ** 2 * z.node_weights[q])
                for r in range(columns):
                    row[r] *= uniform * x.node_weights[r] - actual[r]
                down.data[(count - 1) * down.row + plane * width + q] *= -z.node_weights[q]
            for r in range(columns):
                across.data[(count - 1) * across.row + plane * width + r] *= x.node_weights[r]
        a, b = transposed(corner(down, count - 1, 0)), corner(across, count - 1, 0)
        subtract_product(density, a, b, rows, columns, 1)

        out = View(at(loads, 2 * s * plane_size), loads.shape[3], 1, plane_size)
        half = View(corner(density, rows, 0).data, width, 1, 0)
        for plane in range(1 + near_side):
            part = View(at(density.data, plane * width), density.row, 1, 0)
            set_product(
                half, View(at(z.basis, 0), 1, z.basis.shape[1], 0), part, z.slots, columns, rows
            )
            part = View(at(out.data, plane * plane_size), out.row, 1, 0)
            set_product(
                part, half, View(at(x.basis, 0), x.basis.shape[1], 1, 0), z.slots, x.slots, columns
            )

        for end in range(2):
            if x.sources[s, NEAR_START + end]:
                side, k = (
                    transposed(corner(out, 0, end * (x.slots - 1))),
                    at(side_weights, end * side_nodes + top),
                )
                _add_side(side, z, down, corner(across, 0, columns + end), k, count - 1)
        if z.sources[s, NEAR_END]:
            side, k = corner(out, z.slots - 1, 0), at(side_weights, 2 * side_nodes + left)
            _add_side(side, x, across, corner(down, 0, rows + 1), k, count - 1)


@inlined
def near_field_at_nodes(
    z: Patches, x: Patches, times: Array, kappa: Array, s: int, scratch: NDArray[Any]
) -> tuple[View, View, View]:
    """Source s's kernels along z and x, a row a time, and the -S that they sum to."""
    count, width, rows = times.shape[1], scratch.shape[1], len(z.basis)
    # Away from the absorbing sides, everything is real.
    near_side = x.sources[s, NEAR_START] | x.sources[s, NEAR_END] | z.sources[s, NEAR_END]
    down = View(at(scratch, 0), 2 * width, 1, width * near_side)
    across, density = corner(down, count, 0), corner(down, 2 * count, 0)
    for t in range(count):
        weight = times[1, t] * math.exp(kappa[s] ** 2 * times[0, t])
        _evaluate(corner(down, t, 0), z, s, t, kappa[s] * z.length, weight)
        _evaluate(corner(across, t, 0), x, s, t, kappa[s] * x.length, 1.0)
    for i in range(2 * rows * width):
        density.data[i] = 0
    subtract_product(density, transposed(down), across, rows, len(x.basis), count - 1)
    return down, across, density


@inlined
def _evaluate(row: View, axis: Patches, source: int, time: int, phase: float, scale: float) -> None:
    """The kernel at one time: a polynomial in i × phase, of which only a side needs all terms."""
    _, powers, times, width = axis.kernels.shape
    terms = at(axis.kernels, (axis.sources[source, KERNEL] * powers * times + time) * width)
    for j in range(0, width, lanes(terms)):
        re = im = zeros(terms)
        for power in range(powers - 1 if row.imag else 0, -1, -1):
            re, im = load(terms, power * times * width + j) - phase * im, phase * re
        store(row.data, row.imag + j, scale * im)
        store(row.data, j, scale * re)


@inlined
def _add_side(side: View, axis: Patches, along: View, end: View, k: Pointer, times: int) -> None:
    """Add ∮ (i k S - ∂S/∂n) v to the row of the load that lies on one absorbing side."""
    for q in range(len(axis.basis)):
        field = slope = 0j
        for t in range(times):
            field += entry(along, t, q) * entry(end, t, 0)
            slope += entry(along, t, q) * entry(end, t, 2)
        value = 1j * k[q] * field - axis.node_weights[q] * slope
        for slot in range(axis.slots):
            side.data[slot * side.column] += value.real * axis.basis[q, slot]
            side.data[slot * side.column + side.imag] += value.imag * axis.basis[q, slot]


@inlined
def entry(matrix: View, row: int, column: int) -> complex:
    data = corner(matrix, row, column).data
    return complex(data[0], data[matrix.imag])
