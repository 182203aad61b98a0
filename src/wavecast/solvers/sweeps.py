"""Pressures at the receivers, and their estimated errors, from one factorisation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.correction import norm, solve_checked
from wavecast.solvers.factorisation import Factorisation
from wavecast.solvers.mesh import Indices
from wavecast.solvers.problem import SOURCE_GROUP, SourceGroup
from wavecast.solvers.schemes import Array
from wavecast.solvers.simd import aligned_empty, aligned_zeros, at, kernel, padded
from wavecast.solvers.system import System

type Pressures = NDArray[np.complex128]

# An estimate has been seen as low as this share of the error of a field that was not corrected.
UNCORRECTED_SHARE = 0.6
# At fewer receivers an estimate may be small by chance, so the whole field's counts too.
FEW_RECEIVERS = 64
_RANDOM_PHASES = np.exp(2j * np.pi * np.random.default_rng(0).random(SOURCE_GROUP))


def one_at_a_time(
    system: System,
    factors: Factorisation,
    group: SourceGroup,
    kappa: Array,
    allowed: float,
    out: Pressures,
) -> float:
    """Each field is checked, and corrected by its estimated error, which then bounds the rest."""
    loads = group.loads(system, kappa)
    fields, errors = aligned_empty((2, len(loads), 2, *group.wanted.shape), loads.dtype)
    estimate = 0.0
    for source, weights in enumerate(np.eye(len(loads), dtype=complex)):
        field, error = solve_checked(system, factors, _mix(system, group, loads, weights), allowed)
        field += error
        field.take(group.rows, 1, fields[source], "clip")
        error.take(group.rows, 1, errors[source], "clip")
        estimate = max(estimate, _whole_field_error(system, group, field, error))
    group.recording.complete(group.at_receivers(fields, out), group.in_discs(fields), kappa)
    pairs = zip(group.at_receivers(errors), out, strict=True)
    return max(estimate, *(_ratio(norm(error), norm(pressure)) for error, pressure in pairs))


def all_at_once(
    system: System,
    factors: Factorisation,
    group: SourceGroup,
    kappa: Array,
    allowed: float,
    out: Pressures,
) -> float:
    """Solve only between sources and receivers, and check a random sum of the answers.

    By linearity that sum must match the checked solution for the same sum of loads. The
    difference measures the root mean square of the sources' relative errors.
    """
    way, loads = group.route, group.loads(system, kappa)
    values = aligned_zeros((way.rows, 2, padded(len(loads))), loads.dtype)
    _scatter(loads, group.loads.places, way.row_of, values)
    factors.solve_along(way, values)
    fields = aligned_empty((len(loads), 2, *group.wanted.shape), loads.dtype)
    _gather(values, group.wanted, way.row_of, fields)
    smooth = group.at_receivers(fields, out).copy()
    group.recording.complete(out, group.in_discs(fields), kappa)

    sizes = np.array([norm(row) for row in out])
    weights = _RANDOM_PHASES[: len(loads)] * _shares(sizes)
    mixed = _mix(system, group, loads, weights)
    field, error = solve_checked(system, factors, mixed, allowed, refinements=0)
    field += error
    (expected,) = group.at_receivers(field.take(group.rows, 1)[None])
    ratio = _ratio(norm(np.einsum("s,sr", weights, smooth) - expected), norm(weights * sizes))
    return max(ratio, _whole_field_error(system, group, field, error)) / UNCORRECTED_SHARE


def _shares(sizes: Array) -> Array:
    """Weights that make all sources count alike, however weak some are."""
    return sizes.min() / sizes if sizes.min() > 0 else np.ones(len(sizes))


def _ratio(error: float, size: float) -> float:
    # Receivers on the free surface read exactly 0.
    return error / size if size else 0.0


def _whole_field_error(
    system: System, group: SourceGroup, field: NDArray[Any], error: NDArray[Any]
) -> float:
    if group.at_receivers.count >= FEW_RECEIVERS:
        return 0.0
    scale = system.discretisation.root_masses
    return _ratio(norm(error * scale), norm(field * scale)) / UNCORRECTED_SHARE


def _mix(
    system: System, group: SourceGroup, loads: NDArray[Any], weights: NDArray[Any]
) -> NDArray[Any]:
    grids = aligned_zeros((2, *system.discretisation.mesh.shape), system.weights.dtype)
    _add_loads(loads, group.loads.places, weights, grids)
    return grids


@kernel
def _add_loads(
    loads: NDArray[Any], places: Indices, weights: NDArray[Any], grids: NDArray[Any]
) -> None:
    re, im = at(grids, 0), at(grids, grids.shape[1] * grids.shape[2])
    size = places.shape[1] * places.shape[2]
    for source in range(len(loads)):
        load, where, weight = (
            at(loads, 2 * source * size),
            at(places, source * size),
            weights[source],
        )
        for i in range(size if weight != 0 else 0):
            value = weight * complex(load[i], load[size + i])
            re[where[i]] += value.real
            im[where[i]] += value.imag


@kernel
def _scatter(loads: NDArray[Any], places: Indices, row_of: Indices, values: NDArray[Any]) -> None:
    size, count = places.shape[1] * places.shape[2], values.shape[2]
    for source in range(len(loads)):
        load, where = at(loads, 2 * source * size), at(places, source * size)
        for i in range(size):
            row = row_of[where[i]]
            if row:
                entry = at(values, 2 * row * count + source)
                entry[0], entry[count] = load[i], load[size + i]


@kernel
def _gather(values: NDArray[Any], places: Indices, row_of: Indices, fields: NDArray[Any]) -> None:
    size, count, where = places.size, values.shape[2], at(places, 0)
    block = 64  # rows that stay in the L1 cache while all their sources are read
    for start in range(0, size, block):
        for plane in range(2 * len(fields)):
            out, column = at(fields, plane * size), at(values, plane % 2 * count + plane // 2)
            for i in range(start, min(start + block, size)):
                out[i] = column[2 * count * row_of[where[i]]]
