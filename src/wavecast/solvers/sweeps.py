"""Pressures at the receivers, and their estimated errors, from one factorisation."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import aligned_empty, aligned_zeros, padded
from wavecast.solvers import transfers
from wavecast.solvers.correction import REFINEMENTS, energy, norm, solve_checked
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.elimination import Factors
from wavecast.solvers.problem import SOURCE_GROUP, Problem, SourceGroup
from wavecast.solvers.recording import Recording
from wavecast.solvers.schemes import Array
from wavecast.solvers.strip import add_detail
from wavecast.solvers.substitution import substitute_many
from wavecast.solvers.system import System

type Pressures = NDArray[np.complex128]

# From this many sources on, one shared pass on a finer mesh beats correcting each.
MANY_SOURCES = 5
# The true error is at most about this many times the estimate, with and without the correction.
# `benchmarks/solver_accuracy.py` checks both on varied media.
CORRECTED = 0.7
UNCORRECTED = 1.6
# Estimates at the receivers may be small by chance, so the whole field's counts too; and this
# many times over where they are few, for each may lie where the field is weak.
FEW_RECEIVERS, WEAK_FIELD = 64, 3
# What the estimate for many sources comes to, against that for one before its correction.
SURVEY_MARGIN = 1.15
# A rough absorbing side scatters a source's own near field into finer detail than probes see.
BESIDE_A_SIDE = 2.5
_RANDOM_PHASES = np.exp(2j * np.pi * np.random.default_rng(0).random(SOURCE_GROUP))


def usual_margin(problem: Problem, width: float) -> float:
    """About how many times the whole field's error a sweep's estimate will be."""
    margin = WEAK_FIELD if problem.receiver_count < FEW_RECEIVERS else 1.0
    margin *= _side_margin(problem.beside_a_side(width))
    return margin * (SURVEY_MARGIN if len(problem.sources) >= MANY_SOURCES else CORRECTED)


def _side_margin(beside: NDArray[np.bool_]) -> float:
    """A few sources are each held to the tolerance, and many in their root mean square."""
    count = int(np.count_nonzero(beside))
    share = count / len(beside) if len(beside) >= MANY_SOURCES else min(count, 1)
    return math.sqrt(1 + share * (BESIDE_A_SIDE**2 - 1))


class Solved(NamedTuple):
    """What a gradient needs of a group's fields G - S."""

    group: SourceGroup
    recording: Recording
    kappa: Array
    fields: NDArray[Any]  # (sources, 2, rows, columns): all rows, or with `values` the strip's
    values: NDArray[Any] | None = None  # on the reversible route


@dataclass(frozen=True)
class Sweep:
    """A factorised medium, and the residual allowed. Each method writes the pressures of a group
    of sources, whose wavenumbers are `kappa`, and returns their estimated relative error.
    """

    shared: Discretisation
    system: System
    factors: Factors
    allowed: float
    frequency: float
    kept: list[Solved] | None = None  # each group is added, if a gradient is wanted

    def one_at_a_time(
        self, group: SourceGroup, recording: Recording, kappa: Array, out: Pressures
    ) -> float:
        """Each field is checked and corrected. The size of the correction bounds what is left."""
        loads = group.loads(self.system, kappa)
        fields, changes = aligned_empty((2, len(loads), 2, *group.wanted.shape), loads.dtype)
        estimate, whole = 0.0, []
        for source, weights in enumerate(np.eye(len(loads), dtype=complex)):
            field, change = self._solve(group, loads, weights, REFINEMENTS)
            field.take(group.rows, 1, fields[source], "clip")
            change.take(group.rows, 1, changes[source], "clip")
            estimate = max(estimate, self._whole_field_error(group, field, change))
            whole += [] if self.kept is None else [field]
        if self.kept is not None:
            self.kept.append(Solved(group, recording, kappa, np.array(whole)))
        recording.complete(group.at_receivers(fields, out), group.in_discs(fields), kappa)
        pairs = zip(group.at_receivers(changes), out, strict=True)
        estimate = max(estimate, *(_ratio(norm(change), norm(p)) for change, p in pairs))
        return estimate * CORRECTED * _side_margin(group.beside_a_side)

    def all_at_once(
        self, group: SourceGroup, recording: Recording, kappa: Array, out: Pressures
    ) -> float:
        """Solve only between sources and receivers, and check a random sum of the answers.

        By linearity that sum must match the checked solution for the same sum of loads. The
        difference measures the root mean square of the sources' relative errors.
        """
        way = group.route if self.kept is None else group.reversible_route
        loads = group.loads(self.system, kappa)
        values = aligned_zeros((way.rows, 2, padded(len(loads))), loads.dtype)
        transfers.move_patches(loads, way.loaded, values, to_route=True)
        substitute_many(self.factors, way, values)
        fields = aligned_zeros((len(loads), 2, *group.wanted.shape), loads.dtype)
        transfers.move_fields(fields, way.wanted, values, to_route=False)
        add_detail(group.strip, self.system, loads, group.loads.places, fields)
        recording.complete(group.at_receivers(fields, out), group.in_discs(fields), kappa)

        sizes = np.sqrt(np.einsum("sr,sr->s", out.view(float), out.view(float)))
        # Weak sources count as much as strong ones.
        weights = _RANDOM_PHASES[: len(loads)] * (sizes.min() / sizes if sizes.min() else 1)
        # The others were not refined, so their sum must pass without.
        field, change = self._solve(group, loads, weights, refinements=0)
        pair = np.array([field.take(group.rows, 1), change.take(group.rows, 1)])
        transfers.subtract_fields(fields, weights.astype(np.result_type(fields, 1j)), pair[0])
        size = norm(weights * sizes)
        difference, correction = (_ratio(norm(row), size) for row in group.at_receivers(pair))
        spread = self._whole_field_error(group, field, change * self.shared.operators.solved)
        # The checked solution has an error of its own, which the difference cannot show.
        estimate = math.hypot(UNCORRECTED * max(difference, spread), CORRECTED * correction / 2)
        if self.kept is not None:
            self.kept.append(Solved(group, recording, kappa, fields, values))
        return estimate * _side_margin(group.beside_a_side)

    def _solve(
        self, group: SourceGroup, loads: NDArray[Any], weights: NDArray[Any], refinements: int
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """For a weighted sum of the loads."""
        weights = weights.astype(np.result_type(loads, 1j))
        load = np.zeros((2, *self.shared.mesh.shape), loads.dtype)
        transfers.add_loads(loads, group.loads.places, group.loads.columns, weights, load)
        operators = self.shared.operators
        return solve_checked(operators, self.system, self.factors, load, self.allowed, refinements)

    def _whole_field_error(
        self, group: SourceGroup, field: NDArray[Any], change: NDArray[Any]
    ) -> float:
        masses = self.shared.masses
        ratio = math.sqrt(_ratio(energy(change, masses), inside := energy(field, masses)))
        if self.shared.mesh.layer:  # it has no probes, and errs by its share of the field
            ratio *= _ratio(energy(field, self.shared.masses_with_layer), inside)
        return ratio * (WEAK_FIELD if group.at_receivers.count < FEW_RECEIVERS else 1)


def _ratio(error: float, size: float) -> float:
    # Receivers on the free surface read exactly 0.
    return error / size if size else 0.0
