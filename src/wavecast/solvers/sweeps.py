"""Pressures at the receivers, and their estimated errors, from one factorisation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.correction import REFINEMENTS, norm, solve_checked
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.elimination import Factors
from wavecast.solvers.mesh import Indices
from wavecast.solvers.problem import SOURCE_GROUP, SourceGroup
from wavecast.solvers.recording import Recording
from wavecast.solvers.schemes import Array
from wavecast.solvers.simd import aligned_empty, aligned_zeros, at, kernel, padded
from wavecast.solvers.substitution import substitute_many
from wavecast.solvers.system import System

type Pressures = NDArray[np.complex128]

# The true error is at most about this many times the estimate, with and without the correction.
# `benchmarks/solver_accuracy.py` checks both on varied media.
CORRECTED = 0.7
UNCORRECTED = 1.6
# At fewer receivers an estimate may be small by chance, so the whole field's counts too.
FEW_RECEIVERS = 64
_RANDOM_PHASES = np.exp(2j * np.pi * np.random.default_rng(0).random(SOURCE_GROUP))


@dataclass(frozen=True)
class Sweep:
    """A factorised medium, and the residual allowed. Each method writes the pressures of a group
    of sources, whose wavenumbers are `kappa`, and returns their estimated relative error.
    """

    shared: Discretisation
    system: System
    factors: Factors
    allowed: float

    def one_at_a_time(
        self, group: SourceGroup, recording: Recording, kappa: Array, out: Pressures
    ) -> float:
        """Each field is checked and corrected. The size of the correction bounds what is left."""
        loads = group.loads(self.system, kappa)
        fields, changes = aligned_empty((2, len(loads), 2, *group.wanted.shape), loads.dtype)
        estimate = 0.0
        for source, weights in enumerate(np.eye(len(loads), dtype=complex)):
            field, change = self._solve(group, loads, weights, REFINEMENTS)
            field.take(group.rows, 1, fields[source], "clip")
            change.take(group.rows, 1, changes[source], "clip")
            estimate = max(estimate, self._whole_field_error(group, field, change))
        recording.complete(group.at_receivers(fields, out), group.in_discs(fields), kappa)
        pairs = zip(group.at_receivers(changes), out, strict=True)
        return CORRECTED * max(estimate, *(_ratio(norm(change), norm(p)) for change, p in pairs))

    def all_at_once(
        self, group: SourceGroup, recording: Recording, kappa: Array, out: Pressures
    ) -> float:
        """Solve only between sources and receivers, and check a random sum of the answers.

        By linearity that sum must match the checked solution for the same sum of loads. The
        difference measures the root mean square of the sources' relative errors.
        """
        way, loads = group.route, group.loads(self.system, kappa)
        values = aligned_zeros((way.rows, 2, padded(len(loads))), loads.dtype)
        _scatter(loads, group.loads.places, way.row_of, values)
        substitute_many(self.factors, way, values)
        fields = aligned_empty((len(loads), 2, *group.wanted.shape), loads.dtype)
        _gather(values, group.wanted, way.row_of, fields)
        recording.complete(group.at_receivers(fields, out), group.in_discs(fields), kappa)

        sizes = np.sqrt(np.einsum("sr,sr->s", out.view(float), out.view(float)))
        # Weak sources count as much as strong ones.
        weights = _RANDOM_PHASES[: len(loads)] * (sizes.min() / sizes if sizes.min() else 1)
        # The others were not refined, so their sum must pass without.
        field, change = self._solve(group, loads, weights, refinements=0)
        difference = field.take(group.rows, 1)
        _subtract_fields(fields, weights.astype(np.result_type(fields, 1j)), difference)
        ratio = _ratio(norm(group.at_receivers(difference[None])), norm(weights * sizes))
        return UNCORRECTED * max(ratio, self._whole_field_error(group, field, change))

    def _solve(
        self, group: SourceGroup, loads: NDArray[Any], weights: NDArray[Any], refinements: int
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """For a weighted sum of the loads."""
        load = np.zeros((2, *self.shared.mesh.shape), loads.dtype)
        _add_loads(loads, group.loads.places, weights, load)
        operators = self.shared.operators
        return solve_checked(operators, self.system, self.factors, load, self.allowed, refinements)

    def _whole_field_error(
        self, group: SourceGroup, field: NDArray[Any], change: NDArray[Any]
    ) -> float:
        if group.at_receivers.count >= FEW_RECEIVERS:
            return 0.0
        scale = self.shared.root_masses
        # Twice, because a receiver may lie where the field is weak.
        return 2 * _ratio(norm(change * scale), norm(field * scale))


def _ratio(error: float, size: float) -> float:
    # Receivers on the free surface read exactly 0.
    return error / size if size else 0.0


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
def _subtract_fields(fields: NDArray[Any], weights: NDArray[Any], total: NDArray[Any]) -> None:
    size = total.size // 2
    re, im = at(total, 0), at(total, size)
    for source in range(len(fields)):
        field, weight = at(fields, 2 * source * size), weights[source]
        for i in range(size):
            re[i] -= weight.real * field[i] - weight.imag * field[size + i]
            im[i] -= weight.real * field[size + i] + weight.imag * field[i]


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
