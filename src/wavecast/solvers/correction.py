"""Checking one solution, repairing it, and measuring how far it is from the true field."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import aligned_empty, at, loop_kernel, routine, subroutine
from wavecast.solvers.discretisation import Operators
from wavecast.solvers.elimination import Factors
from wavecast.solvers.substitution import substitute_one
from wavecast.solvers.system import System, add_scattering, multiply, residual_of

REFINEMENTS = 6


class ResidualTooLarge(ArithmeticError):
    """The factors are too inexact for refinement to bring the residual down."""


def solve_checked(
    operators: Operators,
    system: System,
    factors: Factors,
    load: NDArray[Any],
    allowed: float,
    refinements: int,
) -> tuple[NDArray[Any], NDArray[Any]]:
    """A solution with a residual of at most `allowed` times its size, corrected; and the change.

    The probes' share of the residual, over their own stiffness, is the detail that the mesh
    misses. That detail scatters in turn, so one more solve gives the error that it spreads
    through the domain. With no probes, the change is one more step of refinement.
    """
    field, change, left = _solve(operators, system, factors, load, allowed, refinements)
    if not left <= allowed:
        raise ResidualTooLarge(
            f"The residual is {left:.1e} of the solution, where {allowed:.1e} is allowed, and "
            "refinement does not lower it. The problem is too near to singular."
        )
    return field, change


@routine
def _solve(
    operators: Operators,
    system: System,
    factors: Factors,
    load: NDArray[Any],
    allowed: float,
    refinements: int,
) -> Any:
    field, change = aligned_empty(load.shape, load.dtype), aligned_empty(load.shape, load.dtype)
    multiply(load, operators.solved, field)
    substitute_one(factors, field)
    while True:
        residual = residual_of(operators, system, load, field)
        multiply(residual, operators.solved, change)
        size = sum_of_squares(field.reshape(-1))
        left = math.sqrt(sum_of_squares(change.reshape(-1)) / size) if size < np.inf else np.inf
        if left <= allowed or refinements == 0:
            break
        refinements -= 1
        substitute_one(factors, change)
        _add(change, field)
    detail = aligned_empty(load.shape, load.dtype)
    multiply(residual, operators.probe_inverse, detail)
    add_scattering(operators, system, detail, residual)
    multiply(residual, operators.solved, change)
    substitute_one(factors, change)
    _add(detail, change)
    _add(change, field)
    return field, change, left


@subroutine
def _add(term: NDArray[Any], total: NDArray[Any]) -> None:
    values, sums = at(term, 0), at(total, 0)
    for i in range(total.size):
        sums[i] += values[i]


def norm(values: NDArray[Any]) -> float:
    """Of a contiguous array. A BLAS call might start threads of its own under the solver's."""
    return math.sqrt(sum_of_squares(values.reshape(-1).view(values.real.dtype)))


@loop_kernel
def sum_of_squares(values: NDArray[Any]) -> float:
    total = 0.0
    for i in range(len(values)):
        total += float(values[i]) ** 2
    return total


@loop_kernel
def energy(field: NDArray[Any], masses: NDArray[Any]) -> float:
    """∫ |field|², by lumped masses."""
    re, im, mass, total = at(field, 0), at(field, masses.size), at(masses, 0), 0.0
    for i in range(masses.size):
        total += mass[i] * (float(re[i]) ** 2 + float(im[i]) ** 2)
    return total
