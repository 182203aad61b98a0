"""Gradients in the speed, from the factors and fields of a finished solve.

A is symmetric, so its factors also give the adjoint field λ: that of point loads at the receivers,
whose strengths are the conjugates of the loss's sensitivities to their pressures. Then

    δ loss = Re Σ_sources [∫ δ(k²) G λ + i ∮ δk G λ],    G = S + the mesh's field.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import aligned_zeros
from wavecast.solvers import transfers
from wavecast.solvers.banded import map_axes, padded_grids
from wavecast.solvers.correction import REFINEMENTS, solve_checked
from wavecast.solvers.correlation import ElementProducts, add_products
from wavecast.solvers.near_correlation import add_near_products
from wavecast.solvers.substitution import substitute_many
from wavecast.solvers.sweeps import Pressures, Solved, Sweep


class _Sensitivities(NamedTuple):
    """Of the loss, to a System's arrays of these names."""

    weights: NDArray[Any]
    side_weights: NDArray[Any]


def speed_gradient(sweep: Sweep, speed: NDArray[np.floating], strengths: Pressures) -> NDArray[Any]:
    """Of Re Σ strengths × pressures, for a sweep that kept its fields. (nz, nx), per m/s."""
    strengths = strengths.reshape(len(strengths), -1)
    largest = np.maximum(abs(strengths.real).max(), abs(strengths.imag).max())
    if not 0 < largest < np.inf:
        return np.full(speed.shape, 0.0 if largest == 0 else np.nan)
    total = _Sensitivities(*(aligned_zeros(a.shape, a.dtype) for a in sweep.system[:2]))
    start, kept = 0, sweep.kept or []
    in_one_pass = any(solved.values is not None for solved in kept)
    elements = ElementProducts(sweep.factors, total.weights) if in_one_pass else None
    for solved in kept:
        # Scaled, so that single precision neither overflows nor underflows.
        loads = _receiver_loads(solved, strengths[start : start + len(solved.kappa)] / largest)
        if elements and solved.values is not None:
            patches = _add_all(sweep, solved, solved.values, loads, elements, total)
        else:
            patches = _add_each(sweep, solved, loads, total)
        add_near_products(solved.group.loads, solved.kappa, patches, *total)
        start += len(solved.kappa)
    if elements:
        elements.finish()
    return largest * _through_quadrature(sweep, speed, total)


def _receiver_loads(solved: Solved, strengths: Pressures) -> NDArray[Any]:
    """(sources, 2, rows of the strip, columns)."""
    group = solved.group
    loads = aligned_zeros((len(strengths), 2, *group.wanted.shape), solved.fields.dtype)
    at_receivers, in_discs = solved.recording.split(strengths)
    group.at_receivers.spread(at_receivers, loads)
    group.in_discs.spread(in_discs, loads)
    loads[:, :, group.rows == 0] = 0  # the free surface takes none
    return loads


def _add_each(
    sweep: Sweep, solved: Solved, loads: NDArray[Any], total: _Sensitivities
) -> NDArray[Any]:
    """Add what the mesh's fields give, with each λ checked and corrected as they were.

    Returns λ on each source's patch.
    """
    shared, group = sweep.shared, solved.group
    adjoints = aligned_zeros(solved.fields.shape, loads.dtype)
    for load, adjoint in zip(loads, adjoints, strict=True):
        if load.any():
            adjoint[:, group.rows] = load
            adjoint[:], _ = solve_checked(
                shared.operators, sweep.system, sweep.factors, adjoint, sweep.allowed, REFINEMENTS
            )
    add_products(*shared.operators.to_nodes, solved.fields, adjoints, total.weights)
    on_sides = (
        fields.reshape(len(fields), 2, -1).T[shared.mesh.edge_places]
        for fields in (solved.fields, adjoints)
    )
    _add_sides(shared.quadrature.edge_basis, *on_sides, total=total)
    patches = group.loads.empty(loads.dtype)
    transfers.add_to_patches(adjoints, np.arange(shared.mesh.z.slots), group.loads.places, patches)
    return patches


def _add_all(
    sweep: Sweep,
    solved: Solved,
    values: NDArray[Any],
    loads: NDArray[Any],
    elements: ElementProducts,
    total: _Sensitivities,
) -> NDArray[Any]:
    """As `_add_each`, in one pass for all sources. Only the strip gets the probes' detail."""
    shared, group = sweep.shared, solved.group
    way, strip = group.reversible_route, group.strip
    adjoints = aligned_zeros(values.shape, values.dtype)
    transfers.move_fields(loads, way.wanted, adjoints, to_route=True)
    substitute_many(sweep.factors, way._replace(upward=way.returning), adjoints)
    elements.add(way, values, adjoints)
    rows = way.row_of[shared.mesh.edge_unknowns]
    basis = shared.quadrature.edge_basis[:, shared.mesh.edge_slots]
    _add_sides(basis, values[rows], adjoints[rows], total=total)

    detail = np.multiply(loads, strip.operators.probe_inverse, out=loads)
    in_strip = aligned_zeros((len(strip.node_rows), total.weights.shape[1]), values.dtype)
    add_products(*strip.operators.to_nodes, solved.fields, detail, in_strip)
    total.weights[strip.node_rows] += in_strip
    patches = group.loads.empty(loads.dtype)
    transfers.move_patches(patches, way.loaded, adjoints, to_route=False)
    transfers.add_to_patches(detail, strip.row_of, group.loads.places, patches)
    return patches


def _add_sides(basis: NDArray[Any], *pair: NDArray[Any], total: _Sensitivities) -> None:
    """From the fields and the adjoints, each (absorbing edges, slots, 2, sources)."""
    field, adjoint = (
        (basis @ values.reshape(*values.shape[:2], -1)).reshape(len(total.side_weights), 2, -1)
        for values in pair
    )
    total.side_weights[:] -= np.einsum("nps,nps->n", field, adjoint[:, ::-1])


def _through_quadrature(
    sweep: Sweep, speed: NDArray[np.floating], total: _Sensitivities
) -> NDArray[np.float64]:
    """`make_system` in reverse."""
    shared, omega = sweep.shared, 2 * np.pi * sweep.frequency
    back = shared.reverse_quadrature
    at_points = map_axes(*shared.quadrature.to_cell_points, padded_grids(speed[None], shared.dtype))
    squares = map_axes(*back.from_weights, total.weights[None])
    used = ..., slice(shared.quadrature.to_cell_points[1].rows)
    squares[used] /= at_points[used] * at_points[used] * at_points[used]
    gradient = (
        -2 * omega**2 * map_axes(*back.from_points, squares)[0, :, : speed.shape[1]].astype(float)
    )

    nodes = shared.mesh.z.nodes
    sides = np.split(total.side_weights, [nodes, 2 * nodes])
    lines: list[Any] = [np.s_[:, 0], np.s_[:, -1], np.s_[-1]]
    for line, side, axis in zip(lines, sides, (0, 0, 1), strict=True):
        to_points, from_weights, from_points = back.along[axis]
        gradient[line] -= omega * (
            from_points @ (from_weights @ side / (to_points @ speed[line]) ** 2)
        )
    return gradient
