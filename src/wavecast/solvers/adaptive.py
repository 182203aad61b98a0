"""One medium, solved on finer meshes until its error is within the tolerance."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wavecast.solver_options import DEFAULT_HDG_ORDER, Options
from wavecast.solvers import memory, resolution, schemes
from wavecast.solvers.correction import ResidualTooLarge, norm
from wavecast.solvers.factorisation import Workspace, factorise
from wavecast.solvers.mesh import Mesh
from wavecast.solvers.problem import (
    SOURCE_GROUP,
    Problem,
    discretisation,
    recording,
    source_group,
    surrounded,
)
from wavecast.solvers.sweeps import MANY_SOURCES, Pressures, Sweep, usual_margin
from wavecast.solvers.system import make_system

# An element of this order has 64 unknowns, which fill whole vectors.
SPECTRAL_ORDER = 7
PROBES = 4
# Meshes aim at this share of the tolerance, so that few media are solved twice.
AIM = 0.65
# Double precision cannot be trusted to reach less.
SMALLEST_RESIDUAL = 2e-14


def _scheme(options: Options) -> tuple[schemes.Scheme, int, int]:
    """The method's scheme, its order, and how many times `mesh_size` an element spans."""
    if options.method == "auto":
        return schemes.spectral_elements(SPECTRAL_ORDER, PROBES), SPECTRAL_ORDER, 1
    if options.method == "hdg":
        order = options.order or DEFAULT_HDG_ORDER
        return schemes.hdg(order), order, 1
    return schemes.finite_differences(), 1, schemes.PATCH_STEPS


class MediumSolver:
    """Writes (sources, receivers) pressures for one (nz, nx) array of speeds into `out`.

    With `keep`, the `sweep` that gave them holds its fields, for a gradient.
    """

    sweep: Sweep

    def __init__(
        self,
        speed: NDArray[np.floating],
        problem: Problem,
        workspace: Workspace,
        out: Pressures,
        keep: bool = False,
    ) -> None:
        self._speed, self._problem, self._workspace, self._out = speed, problem, workspace, out
        self._keep = keep
        self._medium = resolution.describe(speed, problem)
        wavelengths = [side * self._medium.largest_k / (2 * np.pi) for side in problem.extent]
        self._advice = (
            f"The domain spans {wavelengths[0]:,.5g} × {wavelengths[1]:,.5g} of its shortest "
            "wavelengths: check that spacing is in m and frequency in Hz. Else lower the "
            "frequency, take a smaller window, or ask for less accuracy."
        )
        # Far below the need, but enough to keep absurd sizes out of the sums that follow.
        memory.require(max(wavelengths), "even a line of unknowns", self._advice)
        self._kappa = problem.source_wavenumbers(speed)

    @property
    def _cell_points(self) -> int:
        return resolution.cell_points(self._medium, self._problem)

    def solve(self, options: Options) -> None:
        given_speed, given = self._speed, self._problem
        width = resolution.near_field_width(self._medium, given, compact=options.method == "auto")
        scheme, order, steps = _scheme(options)
        if options.boundary == "pml":
            self._speed, self._problem = surrounded(given_speed, given, width, scheme.steps)
        problem = self._problem
        if options.method == "auto":
            share = 1 / usual_margin(problem, width)
            if len(self._kappa) >= MANY_SOURCES:
                share /= max(0.8, resolution.source_factor(self._medium, self._kappa))
            size = self._first_size(order, width, share)
            self._refine(scheme, size, 3, lambda mesh: self.solve_on(mesh, width))
            return

        if options.mesh_size is not None:
            mesh = resolution.mesh_with(scheme, problem, steps * options.mesh_size, on_ladder=False)
            self.solve_on(mesh, width)
            return

        # These schemes have no probes, and a much better spectral answer costs less than they do.
        size = steps * self._first_size(order, width, 0.5)
        with self._memory_for(resolution.mesh_with(scheme, problem, size), np.float32):
            pass  # refuse now, not after the yardstick
        yardstick = np.empty_like(self._out)
        stricter = replace(given, tolerance=given.tolerance / 8)
        spectral = MediumSolver(given_speed, stricter, self._workspace, yardstick)
        spectral.solve(Options(boundary=options.boundary))

        def measured_error(mesh: Mesh) -> float:
            self.solve_on(mesh, width)
            pairs = zip(self._out, yardstick, strict=True)
            errors = (norm(ours - true) / norm(true) for ours, true in pairs if true.any())
            return max(errors, default=0) + stricter.tolerance

        self._refine(scheme, size, min(3, order + 1), measured_error)

    def _first_size(self, order: int, width: float, share: float) -> float:
        error = AIM * share * self._problem.tolerance
        return resolution.element_size(self._medium, order, width, error)

    def _refine(
        self, scheme: schemes.Scheme, size: float, rate: int, error_on: Callable[[Mesh], float]
    ) -> None:
        """Ends with success, or when a mesh outgrows the memory."""
        tolerance, tried = self._problem.tolerance, None
        while True:
            mesh = resolution.mesh_with(scheme, self._problem, size)
            if mesh != tried and (error := error_on(mesh)) <= tolerance:
                return
            tried = mesh
            size *= np.clip((AIM * tolerance / error) ** (1 / rate), 0.5, 0.9)

    def solve_on(self, mesh: Mesh, width: float) -> float:
        """Solve on this mesh, as cheaply as the residual allows. Returns the estimated error."""
        if resolution.single_precision_will_do(self._medium, mesh, self._problem.tolerance):
            with suppress(ResidualTooLarge), self._memory_for(mesh, np.float32):
                return self._solve_in(np.float32, mesh, width)
        with self._memory_for(mesh, np.float64):
            return self._solve_in(np.float64, mesh, width)

    def _solve_in(self, dtype: type[np.floating], mesh: Mesh, width: float) -> float:
        problem = self._problem
        shared = discretisation(mesh, problem.shape, self._cell_points, dtype)
        system = make_system(shared, self._speed, problem.frequency)
        allowed = problem.tolerance / 2 / max(1, resolution.conditioning(self._medium, mesh))
        allowed = max(allowed, SMALLEST_RESIDUAL)
        factors = factorise(shared, system, self._workspace)
        sweep = Sweep(
            shared, system, factors, allowed, problem.frequency, [] if self._keep else None
        )
        if self._keep:
            self.sweep = sweep
        kappa, errors = self._kappa, []
        for start in range(0, len(kappa), SOURCE_GROUP):
            members = range(start, min(start + SOURCE_GROUP, len(kappa)))
            group = source_group(problem, shared, members, width)
            near = recording(problem, members, width)
            task = group, near, kappa[start : members.stop], self._out[start : members.stop]
            if len(members) < MANY_SOURCES:
                errors.append(sweep.one_at_a_time(*task))
                continue
            try:
                errors.append(sweep.all_at_once(*task))
            except ResidualTooLarge:
                if dtype is np.float32:  # factorising again in double is quicker than refining each
                    raise
                errors.append(sweep.one_at_a_time(*task))
        return math.sqrt(sum(error**2 for error in errors) / len(errors))

    @contextmanager
    def _memory_for(self, mesh: Mesh, dtype: type[np.floating]) -> Iterator[None]:
        needed = memory.working_bytes(self._problem, mesh, self._cell_points, dtype)
        what = f"a mesh of {mesh.x.elements:,} × {mesh.z.elements:,} elements"
        with memory.reserved(needed, what, self._advice):
            try:
                yield
            finally:
                self._workspace.release_if_large()
