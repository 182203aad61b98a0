"""`solve`: the checks of its arguments, and the sharing of a batch among threads."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wavecast import survey
from wavecast.arguments import checked_whole
from wavecast.solver_options import TIGHTEST_TOLERANCE, Options
from wavecast.solvers import memory
from wavecast.solvers.adaptive import MediumSolver
from wavecast.solvers.factorisation import Workspace
from wavecast.solvers.problem import Problem

# On meshes too coarse for this, the error cannot be estimated.
LOOSEST_TOLERANCE = 0.1
_WORKSPACE = Workspace()


def solve(
    speed: ArrayLike,
    *,
    spacing: ArrayLike,
    frequency: float,
    sources: ArrayLike,
    receivers: ArrayLike | None = None,
    boundary: str = "absorbing",
    method: str = "auto",
    tolerance: float = 1e-3,
    order: int | None = None,
    mesh_size: float | None = None,
    threads: int | None = None,
) -> Any:
    """Solve -(Δ + k²) G = δ(x - source), with k = 2π frequency / speed and time as exp(-iωt).

    G = 0 on the top. Waves leave through the other three sides.

    Args:
        speed: In m/s, (nz, nx) or (batch, nz, nx), on nodes and bilinear between them. Row 0 is
            on the free surface.
        spacing: Between nodes in m: one number, or (dx, dz).
        frequency: In Hz.
        sources: Rows of (x, z) in m, below the surface. An xarray's own coordinates apply.
        receivers: Rows of (x, z) in m; by default the nodes. At a source, where G is infinite,
            the result is its mean over a disc of radius spacing / 2.
        boundary: "absorbing" sets ∂G/∂n = i k G on those sides, which reflects oblique waves.
            "pml" continues the speed outwards from its edges, into a perfectly matched layer.
        method: "auto" (the fastest), "hdg" or "fd".
        tolerance: The relative L² error allowed over all sources and receivers of a medium.
        order: Of the polynomials, for "hdg". By default 4.
        mesh_size: The largest element side for "hdg", or grid step for "fd", in m. It replaces
            the tolerance.
        threads: How many media of a batch to solve at once. By default OMP_NUM_THREADS, or
            else all cores. No result depends on it.

    Returns:
        Complex G: ([batch,] sources, nz, nx), or ([batch,] sources, receivers). If speed is a
        torch tensor, so is G, and it can be differentiated in the speed, unless boundary is "pml".

    Raises:
        ValueError: For a bad argument, or a problem too large for memory.
    """
    options = Options(method, tolerance, order, mesh_size, boundary)
    threads = default_threads() if threads is None else checked_whole(threads, "threads")
    # A caller who has not imported torch holds no tensor, and should not pay for the import.
    is_tensor = "torch" in sys.modules and sys.modules["torch"].is_tensor(speed)
    if is_tensor:
        from wavecast.solvers import autograd
    keep = is_tensor and autograd.wants_gradient(speed)
    if keep and boundary == "pml":
        raise ValueError(
            "speed requires a gradient, but boundary='pml' gives none. "
            "Pass speed.detach(), or use boundary='absorbing'."
        )
    speeds = survey.checked_speed(autograd.values_of(speed) if is_tensor else speed)
    nz, nx = speeds.shape[-2:]
    dx, dz = survey.checked_spacing(spacing)
    origin = survey.checked_origin(speed, (dx, dz))
    extent = (nx - 1) * dx, (nz - 1) * dz
    problem = Problem(
        (nz, nx),
        (dx, dz),
        survey.checked_positive(frequency, "frequency"),
        survey.checked_sources(sources, extent, origin).tobytes(),
        None
        if receivers is None
        else survey.checked_positions(receivers, "receivers", extent, origin).tobytes(),
        # On a given mesh, nothing else may add to the scheme's own error.
        min(float(tolerance), LOOSEST_TOLERANCE) if mesh_size is None else TIGHTEST_TOLERANCE,
    )
    batch = speeds.reshape(-1, nz, nx)
    shape = len(batch), len(problem.sources), problem.receiver_count
    memory.require(16 * np.prod(shape, dtype=float), "the result", "Solve fewer at a time.")
    out = np.empty(shape, np.complex128)
    result = out.reshape(
        *speeds.shape[:-2], shape[1], *((nz, nx) if receivers is None else shape[2:])
    )

    def solve_one(index: int) -> MediumSolver:
        # Factors that a gradient will use need memory of their own.
        workspace = Workspace() if keep else _WORKSPACE
        solver = MediumSolver(batch[index], problem, workspace, out[index], keep)
        solver.solve(options)
        return solver

    for_each = partial(_in_threads, count=len(batch), threads=threads)
    solvers = for_each(solve_one)
    if not is_tensor:
        return result
    return autograd.attached(result, speed, [solver.sweep for solver in solvers if keep], for_each)


def default_threads() -> int:
    # Snakemake and job scripts set this to the cores that a job was given.
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdigit() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_threads[T](work: Callable[[int], T], *, count: int, threads: int) -> list[T]:
    if min(threads, count) <= 1:
        return list(map(work, range(count)))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, range(count)))
