"""How finely a medium must be discretised. These are first guesses: `adaptive` checks them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import at, loop_kernel
from wavecast.solvers.mesh import Axis, Mesh
from wavecast.solvers.problem import Problem
from wavecast.solvers.schemes import Scheme

# A near field's width times the largest wavenumber. Narrower ones leave a remainder that needs a
# finer mesh than the waves do; wider ones cost more and gain nothing.
NEAR_FIELD_PHASE = 2.5
# Counts of elements rise in steps of this ratio, so that similar media share a mesh's set-up.
LADDER = 1.07
# A matched layer does not damp the ringing of strata, as absorbing sides do. That can magnify an
# error in k² about this much, and no estimate sees those of quadrature or of rounding.
RINGING = 1e4


@dataclass(frozen=True)
class Medium:
    """What the choice of a mesh needs to know of one array of speeds."""

    largest_k: float
    mean_k: float
    effective_k: float  # a mean that leans to the slowest parts, where the error arises
    crossing_phase: float  # in radians, across a square of the domain's area
    roughness: float  # of k², over about a twelfth of a wavelength
    cell_contrast: float  # the largest ratio of neighbouring speeds


def describe(speed: NDArray[np.floating], problem: Problem) -> Medium:
    slowest = float(speed.min())
    largest_k = 2 * math.pi * problem.frequency / slowest
    relative_k = np.divide(slowest, speed, dtype=np.float32, order="C")
    mean, effective, roughness, contrast = _statistics(
        relative_k, *(largest_k * step for step in problem.spacing)
    )
    phase = largest_k * mean * math.sqrt(math.prod(problem.extent))
    return Medium(largest_k, largest_k * mean, largest_k * effective, phase, roughness, contrast)


@loop_kernel
def _statistics(k: NDArray[np.float32], x_phase: float, z_phase: float) -> tuple[float, ...]:
    """The fields of a Medium, for k and the phase across a cell in units of the largest k."""
    (nz, nx), second, eighth = k.shape, 0.0, 0.0
    for i in range(nz):
        row, row_second, row_eighth = at(k, i * nx), np.float32(0), np.float32(0)
        for j in range(nx):
            square = row[j] * row[j]
            row_second += square
            row_eighth += (square * square) * (square * square)
        second, eighth = second + float(row_second), eighth + float(row_eighth)
    effective = (eighth / k.size) ** (1 / 8)

    roughness, contrast = 0.0, np.float32(1)
    for down, across, phase in ((0, 1, effective * x_phase), (1, 0, effective * z_phase)):
        step = down * nx + across
        for i in range(nz - down):
            row, worst = at(k, i * nx), 0
            for j in range(nx - across):  # seldom true, and counting vectorises
                worst += (row[j] > contrast * row[j + step]) | (row[j + step] > contrast * row[j])
            for j in range(nx - across if worst else 0):
                contrast = max(contrast, row[j] / row[j + step], row[j + step] / row[j])
        lag = int(min(max(1, 0.5 / phase + 0.5), (down * nz + across * nx - 1) // 2))
        rows, columns = nz - 2 * lag * down, nx - 2 * lag * across
        for i in range(rows if lag else 0):
            before, total = at(k, i * nx), np.float32(0)
            middle, after = at(before, lag * step), at(before, 2 * lag * step)
            for j in range(columns):
                total += (before[j] ** 2 + after[j] ** 2 - middle[j] ** 2 - middle[j] ** 2) ** 2
            roughness += total / (rows * columns * (lag * phase) ** 2)
    return (
        math.sqrt(second / k.size),
        effective,
        math.sqrt(roughness) / effective**2,
        float(contrast),
    )


def near_field_width(medium: Medium, problem: Problem, *, compact: bool) -> float:
    """In m. A compact one reaches few receivers, but at low frequencies needs a finer mesh."""
    # Images in one side must not reach the opposite one.
    limit = min(problem.extent) / problem.reach_in_widths
    if compact:
        limit = min(limit, math.sqrt(math.prod(problem.extent)) / 24)
    # Rounded, so that similar media share tables.
    return min(limit, 2 ** (round(3 * math.log2(NEAR_FIELD_PHASE / medium.largest_k)) / 3))


def source_factor(medium: Medium, kappa: NDArray[np.floating]) -> float:
    """How much more error many sources have near them than usual, for lying in slow rock."""
    return float(np.mean((kappa / medium.effective_k) ** 4)) ** (3 / 4) / 0.7


def element_size(medium: Medium, order: int, width: float, error: float) -> float:
    """In m, for about this relative error with polynomials of this order.

    A smooth wave converges as (e k h / 4 (order + 1))^(order + 1), and what a rough medium
    scatters as h³. The constants are fitted to Matérn fields, layers, salt and white noise.
    """
    error /= max(1, medium.crossing_phase / 50) ** 0.6  # errors of phase add up along a ray
    k = max(medium.effective_k, 0.55 * NEAR_FIELD_PHASE / width)
    smooth = 1.12 * math.e / (4 * (order + 1)) * (0.4 / error) ** (1 / (order + 1))
    roughness = medium.roughness * (medium.effective_k / k) ** 2
    rough = 0.29 / (order + 0.5) * roughness**0.42 / error ** (1 / 3)
    return 1 / (k * (smooth**4 + rough**4) ** (1 / 4))


def mesh_with(scheme: Scheme, problem: Problem, size: float, *, on_ladder: bool = True) -> Mesh:
    """Elements of at most about this size, in m."""

    def axis(length: float, before: int, after: int) -> Axis:
        count = max(1, length / size)
        if on_ladder:
            count = round(LADDER ** round(math.log(count, LADDER)))
        return Axis(scheme, length, math.ceil(count - 1e-9), before, after)

    (across, down), slots = problem.extent, len(problem.layer[:-1])
    return Mesh(axis(down, 0, slots), axis(across, slots, slots), problem.layer)


def cell_points(medium: Medium, problem: Problem) -> int:
    """Gauss points an axis that integrate k² over a cell of the speed's grid well enough.

    1 / c² has a pole where the linear c would reach 0, whose distance sets the convergence.
    """
    root = math.sqrt(medium.cell_contrast)
    rate, phase = (root - 1) / (root + 1), medium.largest_k * max(problem.spacing)

    def error(count: int) -> float:
        in_mean = (4 * count + 2) * rate ** (2 * count) * (RINGING if problem.layer else 1)
        in_shape = (count + 1) * rate**count * min(1, phase / (2 * count)) ** 2
        return (in_mean + in_shape / 4) * max(1, phase)

    return next((count for count in range(3, 48) if error(count) < problem.tolerance / 2), 48)


def conditioning(medium: Medium, mesh: Mesh) -> float:
    """1 / (k h)², about the factor by which a residual of A exceeds the error that it causes."""
    spacing = min(mesh.x.step, mesh.z.step) / mesh.scheme.steps
    return 1 / ((medium.mean_k**2 + 1 / mesh.z.length**2) * spacing**2)


def single_precision_will_do(medium: Medium, mesh: Mesh, tolerance: float) -> bool:
    """Rounding the stiffness shifts k² alike in every element, and that adds up along a ray."""
    if mesh.layer:  # see RINGING
        return False
    growth = conditioning(medium, mesh) * (4 + medium.crossing_phase)
    return float(np.finfo(np.float32).eps) * growth < tolerance / 5
