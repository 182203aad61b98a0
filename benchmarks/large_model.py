"""Time and memory of `wavecast.solve` on a whole velocity model, and with --mumps, a race.

Each row of the table is the first call of a new process, so it pays for all the set-up. In the
race, our time is the whole call. MUMPS is handed its matrix and loads, on the coarsest mesh that
reaches our error, in single precision whatever that does to its answer, and writes no output.
"""

import argparse
import itertools
import time

import numpy as np
from measuring import in_new_process, peak_megabytes, seconds
from threadpoolctl import threadpool_limits

import wavecast
from wavecast.solvers import resolution
from wavecast.solvers.adaptive import MediumSolver
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.factorisation import Workspace
from wavecast.solvers.loads import Loads
from wavecast.solvers.problem import Problem
from wavecast.solvers.schemes import spectral_elements
from wavecast.velocity import read_velocity

# For a system that is assembled whole, and for one that is condensed.
ORDERS = {False: (5, 3, 4, 6, 7), True: (10, 7)}
ROUNDS = 7


def jobs(speed, spacing):
    dz, across = spacing[1], spacing[0] * (speed.shape[1] - 1)
    one = {"sources": np.array([[across / 2, dz]])}
    many = {"sources": np.linspace((across / 200, dz), (across * 199 / 200, dz), 100)}
    line = {"receivers": np.linspace((0, 3 * dz), (across, 3 * dz), speed.shape[1])}
    rows = {
        "One source, every node": one,
        "100 sources, a line of receivers": many | line,
        "100 sources, every node": many,
    }
    return rows | {f"{name}, `pml`": job | {"boundary": "pml"} for name, job in rows.items()}


def first_call(speed, job):
    corner = job | {"sources": [job["spacing"]] * 6, "receivers": None}
    wavecast.solve(speed[:9, :9], **corner)  # loads the machine code
    wall, work = time.perf_counter(), time.process_time()
    wavecast.solve(speed, **job)
    return time.perf_counter() - wall, time.process_time() - work, peak_megabytes() / 1000


class Race:
    def __init__(self, speed, job):
        self.speed, self.job, self.nudges = speed, job, itertools.count(1)
        self.truth = self.ours(tolerance=job["tolerance"] / 30)
        self.error = self.error_of(self.ours())
        receivers = job["receivers"].tobytes() if "receivers" in job else None
        positions = job["sources"].tobytes(), receivers
        # So strict that only the mesh adds to MUMPS's error, not quadrature or rounding.
        strict = job["tolerance"] / 100
        problem = Problem(speed.shape, job["spacing"], job["frequency"], *positions, strict)
        self.problem = problem
        self.medium = resolution.describe(speed, problem)
        self.width = resolution.near_field_width(self.medium, problem, compact=True)

    def ours(self, **changes):
        fields = wavecast.solve(self.speed, **self.job | changes)
        return fields.reshape(len(fields), -1)

    def error_of(self, fields):
        return np.linalg.norm(fields - self.truth) / np.linalg.norm(self.truth)

    def coarsest_mesh(self, order):
        out = np.empty_like(self.truth)
        solver = MediumSolver(self.speed, self.problem, Workspace(), out)
        depth, scheme = self.problem.extent[1], spectral_elements(order)
        # Every count is tried, because one may happen to suit the model's interfaces.
        for count in itertools.count(int(1.3 * depth * self.medium.effective_k / order) + 1):
            mesh = resolution.mesh_with(scheme, self.problem, depth / count, on_ladder=False)
            solver.solve_on(mesh, self.width)
            if self.error_of(out) <= self.error:
                return mesh

    def system(self, mesh, condensed):
        from solver_peers import assemble

        problem = self.problem
        points = resolution.cell_points(self.medium, problem)
        shared = Discretisation(mesh, problem.shape, points, np.float64)
        loads = Loads(shared, problem.sources, self.width, self.width * problem.reach_in_widths)
        return assemble(shared, loads, problem, self.speed, condensed)

    def against(self, solver, run):
        """(first, later) seconds of ours and of theirs, taking turns."""
        rounds = []
        for _ in range(ROUNDS):
            # Another spacing shares no set-up with earlier calls.
            spacing = np.multiply(self.job["spacing"], 1 + 1e-12 * next(self.nudges))
            ours = [seconds(lambda step=spacing: self.ours(spacing=step)) for _ in range(2)]
            analysis, rest = seconds(solver.analyse), seconds(run)
            rounds.append([ours, [analysis + rest, rest]])
        return np.median(rounds, axis=0)


def race_mumps(name, race, choices):
    """`choices` maps condensed to (orders, orderings), and is narrowed to those that win."""
    from solver_peers import MUMPS

    print(f"\n{name}: error {race.error:.1e}", flush=True)
    for condensed, (orders, orderings) in choices.items():
        entries = []
        for order in orders:
            system = race.system(mesh := race.coarsest_mesh(order), condensed)
            for ordering in orderings:
                start = time.process_time()
                solver = MUMPS(system, np.complex64, ordering)
                analysis = time.process_time() - start
                runs = [solver.prepare(system, sparse_load) for sparse_load in (False, True)]
                rest, run = min(((seconds(run), run) for run in runs), key=lambda pair: pair[0])
                entries.append(((analysis + rest, rest), order, ordering, mesh, solver, run))
            entries = [min(entries, key=lambda entry, i=i: entry[0][i]) for i in range(2)]
            orderings = sorted({entry[2] for entry in entries})
        choices[condensed] = sorted({entry[1] for entry in entries}), orderings
        for i, (_, order, ordering, mesh, solver, run) in enumerate(entries):
            ours, theirs = race.against(solver, run)[:, i]
            print(
                f"  {'condensed' if condensed else 'assembled'}, {('first', 'later')[i]} call: "
                f"{theirs:.2f} s against our {ours:.2f} s, {theirs / ours:.1f}× "
                f"({mesh.x.elements} × {mesh.z.elements} elements of order {order}, {ordering})",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--spacing", type=float, help="in m, if the file does not say")
    parser.add_argument("--frequency", type=float, default=10)
    parser.add_argument("--tolerance", type=float, default=1e-2)
    parser.add_argument("--mumps", action="store_true", help="race it, in place of the table")
    given = parser.parse_args()
    model = read_velocity(given.file, spacing=given.spacing)
    speed, spacing = model.values, tuple(float(model[axis][1] - model[axis][0]) for axis in "xz")
    common = {"spacing": spacing, "frequency": given.frequency, "tolerance": given.tolerance}
    rows = {name: common | job for name, job in jobs(speed, spacing).items()}
    if given.mumps:
        from solver_peers import MUMPS

        orderings = sorted({ordering for _, ordering in MUMPS.settings})
        choices = {condensed: (orders, orderings) for condensed, orders in ORDERS.items()}
        with threadpool_limits(1):
            for name in list(rows)[:2]:
                race_mumps(name, Race(speed, rows[name]), choices)
        return
    print("| Job | Wall, s | CPU, s | Process peak, GB |\n|---|--:|--:|--:|")
    for name, job in rows.items():
        wall, work, peak = in_new_process(first_call, speed, job)
        print(f"| {name} | {wall:.2f} | {work:.2f} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    main()
