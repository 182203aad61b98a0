"""Checking one solution, repairing it, and measuring how far it is from the true field."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.factorisation import Factorisation
from wavecast.solvers.simd import loop_kernel
from wavecast.solvers.system import System

REFINEMENTS = 6


class ResidualTooLarge(ArithmeticError):
    """The factors are too inexact for refinement to bring the residual down."""


def norm(values: NDArray[Any]) -> float:
    """Of a contiguous array. A BLAS call might start threads of its own under the solver's."""
    return math.sqrt(_sum_of_squares(values.reshape(-1).view(values.real.dtype)))


@loop_kernel
def _sum_of_squares(values: NDArray[Any]) -> float:
    total = values.dtype.type(0)
    for i in range(len(values)):
        total += values[i] * values[i]
    return total


def solve_checked(
    system: System,
    factors: Factorisation,
    load: NDArray[Any],
    allowed: float,
    refinements: int = REFINEMENTS,
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The solution, whose residual is at most `allowed` times its size, and its error.

    The probes' share of the residual, over their own stiffness, is the detail that the mesh
    misses. That detail scatters in turn, so one more solve gives the error that it spreads
    through the domain. With no probes, the error is that of the algebra alone.
    """
    shared = system.discretisation
    field = factors.solve(load)
    for step in range(refinements + 1):
        residual = system.residual(load, field)
        size, left = norm(field), norm(residual * shared.solved)
        if left <= allowed * size < np.inf:
            break
        if step == refinements:
            raise ResidualTooLarge(
                f"The residual is {left / size:.1e} of the solution, where {allowed:.1e} is "
                "allowed, and refinement does not lower it. The problem is too near to singular."
            )
        field += factors.solve(residual)
    detail = residual * shared.probe_inverse
    error = factors.solve(system.residual(residual, detail))
    error += detail
    return field, error
