"""Re Σ S × adjoint at the nodes and along the sides: the transpose of `loads` in the medium."""

from typing import Any

from numpy.typing import NDArray

from wavecast.simd import Pointer, at, inlined, kernel
from wavecast.solvers.loads import (
    FIRST_NODE,
    NEAR_END,
    NEAR_START,
    Loads,
    Patches,
    entry,
    near_field_at_nodes,
)
from wavecast.solvers.products import View, corner, set_product, transposed
from wavecast.solvers.schemes import Array


def add_near_products(
    loads: Loads, kappa: Array, adjoints: NDArray[Any], total: NDArray[Any], sides: NDArray[Any]
) -> None:
    """`adjoints` lie on the sources' patches, as loads do."""
    scratch = loads.scratch(total.dtype), loads.scratch(total.dtype)
    _add(*loads.patches, loads.times, kappa, adjoints, *scratch, total, sides, loads.side_nodes)


@kernel
def _add(
    z: Patches,
    x: Patches,
    times: Array,
    kappa: Array,
    adjoints: NDArray[Any],
    scratch: NDArray[Any],
    work: NDArray[Any],
    total: NDArray[Any],
    sides: NDArray[Any],
    side_nodes: int,
) -> None:
    rows, columns, count = len(z.basis), len(x.basis), times.shape[1] - 1
    plane_size = adjoints.shape[2] * adjoints.shape[3]
    half = View(at(work, 0), work.shape[1], 1, 0)
    at_nodes = corner(half, z.slots, 0)
    z_values = View(at(z.transposed_basis, 0), 1, z.transposed_basis.shape[1], 0)
    x_values = View(at(x.transposed_basis, 0), x.transposed_basis.shape[1], 1, 0)
    for s in range(len(adjoints)):
        down, across, negated = near_field_at_nodes(z, x, times, kappa, s, scratch)
        top, left = z.sources[s, FIRST_NODE], x.sources[s, FIRST_NODE]
        adjoint = View(at(adjoints, 2 * s * plane_size), adjoints.shape[3], 1, plane_size)
        for plane in range(2 if down.imag else 1):
            part = View(at(adjoint.data, plane * plane_size), adjoint.row, 1, 0)
            set_product(half, part, x_values, z.slots, columns, x.slots)
            set_product(at_nodes, z_values, half, rows, columns, z.slots)
            sign = total.dtype.type(2 * plane - 1)
            for q in range(rows):
                out = at(total, (top + q) * total.shape[1] + left)
                near, far = (
                    at(negated.data, q * negated.row + plane * down.imag),
                    corner(at_nodes, q, 0),
                )
                for r in range(columns):
                    out[r] += sign * near[r] * far.data[r]

        for end in range(2):
            if x.sources[s, NEAR_START + end]:
                side = transposed(corner(adjoint, 0, end * (x.slots - 1)))
                out = at(sides, end * side_nodes + top)
                _add_side(out, side, z, down, corner(across, 0, columns + end), count)
        if z.sources[s, NEAR_END]:
            side, out = corner(adjoint, z.slots - 1, 0), at(sides, 2 * side_nodes + left)
            _add_side(out, side, x, across, corner(down, 0, rows + 1), count)


@inlined
def _add_side(out: Pointer, side: View, axis: Patches, along: View, end: View, times: int) -> None:
    for q in range(len(axis.basis)):
        near = adjoint = 0j
        for t in range(times):
            near += entry(along, t, q) * entry(end, t, 0)
        for slot in range(axis.slots):
            adjoint += entry(side, 0, slot) * axis.basis[q, slot]
        out[q] -= (near * adjoint).imag
