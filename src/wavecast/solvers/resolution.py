"""How finely a medium must be discretised. These are first guesses: `adaptive` checks them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.mesh import Axis, Mesh
from wavecast.solvers.problem import Problem
from wavecast.solvers.schemes import Scheme

# A near field's width times the largest wavenumber. Narrower ones leave a remainder that needs a
# finer mesh than the waves do; wider ones cost more and gain nothing.
NEAR_FIELD_PHASE = 2.5
# Counts of elements rise in steps of this ratio, so that similar media share a mesh's set-up.
LADDER = 1.07


@dataclass(frozen=True)
class Medium:
    """What the choice of a mesh needs to know of one array of speeds."""

    largest_k: float
    mean_k: float
    effective_k: float  # a mean that leans to the slowest parts, where the error arises
    roughness: float  # of k², over about a twelfth of a wavelength
    cell_contrast: float  # the largest ratio of neighbouring speeds


def describe(speed: NDArray[np.floating], problem: Problem) -> Medium:
    slowest = float(speed.min())
    largest_k = 2 * math.pi * problem.frequency / slowest
    relative_k = np.divide(slowest, speed, dtype=np.float32, order="C")
    squares = relative_k * relative_k
    fourth = squares * squares
    effective = _mean_square(fourth) ** (1 / 8)
    roughness, contrast = 0.0, 1.0
    for grid, step in zip((squares.T, squares), problem.spacing, strict=True):
        ratios = grid[1:] / grid[:-1]
        contrast = max(contrast, ratios.max(), 1 / ratios.min())
        phase = effective * largest_k * step
        if lag := min(max(1, round(0.5 / phase)), (len(grid) - 1) // 2):
            slopes = grid[lag:] - grid[:-lag]
            roughness += _mean_square(slopes[lag:] - slopes[:-lag]) / (lag * phase) ** 2
    return Medium(
        largest_k,
        largest_k * math.sqrt(_mean_square(relative_k)),
        largest_k * effective,
        math.sqrt(roughness) / effective**2,
        math.sqrt(contrast),
    )


def _mean_square(values: NDArray[np.float32]) -> float:
    flat = values.ravel("K")
    return float(np.einsum("i,i", flat, flat)) / len(flat)


def near_field_width(medium: Medium, problem: Problem, *, compact: bool) -> float:
    """In m. A compact one reaches few receivers, but at low frequencies needs a finer mesh."""
    # Images in one side must not reach the opposite one.
    limit = min(problem.extent) / problem.reach_in_widths
    if compact:
        limit = min(limit, math.sqrt(math.prod(problem.extent)) / 24)
    # Rounded, so that similar media share tables.
    return min(limit, 2 ** (round(3 * math.log2(NEAR_FIELD_PHASE / medium.largest_k)) / 3))


def element_size(medium: Medium, order: int, width: float, error: float) -> float:
    """In m, for about this relative error with polynomials of this order.

    A smooth wave converges as (e k h / 4 (order + 1))^(order + 1), and what a rough medium
    scatters as h³. The constants are fitted to Matérn fields, layers, salt and white noise.
    """
    k = max(medium.effective_k, 0.55 * NEAR_FIELD_PHASE / width)
    smooth = math.e / (4 * (order + 1)) * (0.4 / error) ** (1 / (order + 1))
    roughness = medium.roughness * (medium.effective_k / k) ** 2
    rough = 0.29 / (order + 0.5) * roughness**0.42 / error ** (1 / 3)
    return 1 / (k * (smooth**4 + rough**4) ** (1 / 4))


def mesh_with(scheme: Scheme, problem: Problem, size: float, *, on_ladder: bool = True) -> Mesh:
    """Elements of at most about this size, in m."""

    def axis(length: float) -> Axis:
        count = max(1, length / size)
        if on_ladder:
            count = round(LADDER ** round(math.log(count, LADDER)))
        return Axis(scheme, length, math.ceil(count - 1e-9))

    across, down = problem.extent
    return Mesh(axis(down), axis(across))


def cell_points(medium: Medium, problem: Problem) -> int:
    """Gauss points an axis that integrate k² over a cell of the speed's grid well enough.

    1 / c² has a pole where the linear c would reach 0, whose distance sets the convergence.
    """
    root = math.sqrt(medium.cell_contrast)
    rate, phase = (root - 1) / (root + 1), medium.largest_k * max(problem.spacing)

    def error(count: int) -> float:
        in_mean = (4 * count + 2) * rate ** (2 * count)
        in_shape = (count + 1) * rate**count * min(1, phase / (2 * count)) ** 2
        return (in_mean + in_shape / 4) * max(1, phase)

    return next((count for count in range(3, 48) if error(count) < problem.tolerance / 2), 48)


def conditioning(medium: Medium, mesh: Mesh) -> float:
    """1 / (k h)², about the factor by which a residual of A exceeds the error that it causes."""
    spacing = min(mesh.x.step, mesh.z.step) / (len(mesh.scheme.solved) - 1)
    return 1 / ((medium.mean_k**2 + 1 / mesh.z.length**2) * spacing**2)


def single_precision_will_do(medium: Medium, mesh: Mesh, tolerance: float) -> bool:
    """Rounding the stiffness shifts k² alike in every element, and that adds up along a ray."""
    phase = medium.mean_k * math.sqrt(mesh.x.length * mesh.z.length)
    rounding = float(np.finfo(np.float32).eps) * conditioning(medium, mesh) * (4 + phase)
    return rounding < tolerance / 5
