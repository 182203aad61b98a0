"""Time `wavecast.solve` against SuperLU and MUMPS at the same error, in one run.

The job is the 15 Hz training family: a batch of 64 media, one source, the field at all 128² nodes.
Our time is the whole call. A peer's is only its factorisation and solve: it is handed the
assembled matrix and load, on the order and mesh where it is fastest, and writes no output.
Contenders take turns in short rounds, so that a drifting machine slows all alike.
"""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
from measuring import seconds
from solver_peers import MUMPS, SuperLU, assemble
from threadpoolctl import threadpool_limits

import wavecast
from wavecast.solvers import resolution
from wavecast.solvers.adaptive import MediumSolver
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.factorisation import Workspace
from wavecast.solvers.loads import Loads
from wavecast.solvers.mesh import Axis, Mesh
from wavecast.solvers.problem import Problem
from wavecast.solvers.schemes import spectral_elements

TOLERANCE = 1e-3
ORDERS = (4, 5, 6, 7, 8, 10)
SOURCE = np.array([[610.0, 10.0]])
JOB = {"spacing": 10, "frequency": 15, "sources": SOURCE}
SURVEY = {
    "sources": [(x, 10) for x in range(0, 1280, 20)],
    "receivers": [(x, 30) for x in range(0, 1280, 10)],
}
PROBLEM = Problem((128, 128), (10.0, 10.0), 15.0, SOURCE.tobytes(), None, TOLERANCE)
SPEEDS = wavecast.sample_speeds(64, seed=2027)
WIDTH = resolution.near_field_width(resolution.describe(SPEEDS[0], PROBLEM), PROBLEM, compact=True)


def in_turns(runs, rounds):
    """(rounds, runs) seconds on the clock."""
    return np.array([[seconds(run, time.perf_counter) for run in runs] for _ in range(rounds)])


def ours(speeds=SPEEDS, threads=1, **changes):
    return lambda: wavecast.solve(speeds, **JOB | changes, threads=threads)


def errors(fields, truth):
    fields, truth = fields.reshape(len(truth), -1), truth.reshape(len(truth), -1)
    return np.linalg.norm(fields - truth, axis=1) / np.linalg.norm(truth, axis=1)


def coarsest_meshes(order, truth, goals):
    """For each goal, the coarsest mesh of this order whose errors meet it, and those errors."""
    found, fields, workspace = {}, np.empty((len(SPEEDS), 1, 128**2), complex), Workspace()
    for count in range(80 // order, 1000):
        axis = Axis(spectral_elements(order), 1270.0, count)
        for speed, out in zip(SPEEDS, fields, strict=True):
            MediumSolver(speed, PROBLEM, workspace, out).solve_on(Mesh(axis, axis), WIDTH)
        error = errors(fields, truth)
        for name, met in goals.items():
            if met(error):
                found.setdefault(name, (Mesh(axis, axis), error))
        if len(found) == len(goals):
            return found


def systems(mesh, condensed, speeds):
    shared = Discretisation(mesh, PROBLEM.shape, 3, np.float64)
    loads = Loads(shared, SOURCE, WIDTH, WIDTH * PROBLEM.reach_in_widths)
    return (assemble(shared, loads, PROBLEM, speed, condensed) for speed in speeds)


def miss(run, system):
    return np.linalg.norm(run() - system.solution) / np.linalg.norm(system.solution)


def fastest(peer, choices, condensed):
    """Of some (mesh, setting) choices, the fastest on one medium whose rounding is harmless."""
    usable = []
    for mesh, setting in choices:
        (system,) = systems(mesh, condensed, SPEEDS[:1])
        solver = peer(system, *setting)
        if miss(run := solver.prepare(system), system) < TOLERANCE / 5:
            usable.append((run, solver, mesh, setting))
    times = in_turns([run for run, *_ in usable], 7)
    return usable[np.median(times / times[:, :1], axis=0).argmin()][1:]


def race(peer, meshes, condensed):
    middle = list(meshes)[len(meshes) // 2]
    _, _, setting = fastest(peer, [(middle, setting) for setting in peer.settings], condensed)
    solver, mesh, (dtype, ordering, *_) = fastest(peer, [(m, setting) for m in meshes], condensed)
    runs = [solver.prepare(system) for system in systems(mesh, condensed, SPEEDS)]
    # Each round is our whole batch, then an eighth of the peer's.
    times = [
        in_turns([ours(), lambda part=runs[i % 8 :: 8]: [run() for run in part]], 1)[0] * (1, 8)
        for i in range(24)
    ]
    our_time, their_time = 1e3 * np.mean(times, axis=0) / len(SPEEDS)
    print(
        f"  {peer.__name__}, {'condensed' if condensed else 'assembled'}: "
        f"{their_time:.1f} ms against {our_time:.2f} ms, {their_time / our_time:.1f}× "
        f"({mesh.x.elements}² elements of order {mesh.scheme.slots - 1}, {dtype.__name__}, "
        f"{ordering}; error mean {meshes[mesh].mean():.1e}, worst {meshes[mesh].max():.1e})",
        flush=True,
    )


def matrix_products(threads):
    """Work with nothing shared, to show how well this machine's two cores scale at all."""
    matrix = np.ones((256, 256), np.float32)

    def run():
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: (matrix @ matrix)[0, 0], range(400)))

    return run


def solve_half(half):
    ours(SPEEDS[half::2])()


def own_ratios(error):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = [ours(), ours(threads=2), lambda: list(pool.map(solve_half, (0, 1))), ours(**SURVEY)]
        times = in_turns([*runs, matrix_products(1), matrix_products(2)], 64)[4:]
    one, threads, processes, survey, serial, parallel = 1e3 * times.T / len(SPEEDS)
    print(
        f"wavecast: {np.median(one):.2f} ms a sample; "
        f"error mean {error.mean():.1e}, worst {error.max():.1e}\n"
        f"  two cores: {np.median(one / threads):.2f}× by threads, "
        f"{np.median(one / processes):.2f}× by processes "
        f"(independent matrix products: {np.median(serial / parallel):.2f}×)\n"
        f"  64 sources × 128 receivers: {np.median(survey / one):.2f}× the time of one source",
        flush=True,
    )


def main():
    truth = wavecast.solve(SPEEDS, **JOB, tolerance=1e-5)
    error = errors(ours()(), truth)
    own_ratios(error)
    goals = {
        "At the same mean error": lambda theirs: theirs.mean() <= error.mean(),
        "Allowed any error within the tolerance": lambda theirs: theirs.max() <= TOLERANCE,
    }
    found = [coarsest_meshes(order, truth, goals) for order in ORDERS]
    for goal in goals:
        print(goal)
        for condensed in (False, True):
            for peer in (MUMPS, SuperLU):
                race(peer, dict(meshes[goal] for meshes in found), condensed)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
