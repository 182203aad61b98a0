"""How close `wavecast.solve` comes to its tolerance, on media of many kinds.

Each figure is the largest error ÷ tolerance, so the promise holds where it is below 1. The truth
is the same solver at a tolerance of 1e-4; the tests compare that with independent answers.
"""

import argparse
from collections import defaultdict

import numpy as np

import wavecast
from wavecast.report.published import TABLES
from wavecast.solver_options import BOUNDARIES

TOLERANCES = (1e-3, 1e-2)


def media(rng):
    """(kind, speed, spacing, frequency), once each."""
    seed = int(rng.integers(2**31))
    for table in TABLES.values():
        law = {name: getattr(table, name) for name in ("lengths", "smoothness", "speed_range")}
        yield "the eleven families", wavecast.sample_speeds(1, **law, seed=seed)[0], 10, 15
    (matern,) = wavecast.sample_speeds(1, shape=(90, 160), seed=seed)
    yield "1 to 25 Hz", matern, 10, rng.uniform(1, 25)
    yield (
        "salt under water",
        np.where(matern > 3600, 4700, 1500 + 8 * np.arange(90)[:, None]),
        10,
        15,
    )
    yield "10:1 contrast", 500 + (matern[:50, :70] - 1500) * 9 / 7, 10, 10
    layers = rng.uniform(1500, 4500, 20).repeat(rng.integers(1, 12, 20))
    yield "layers", np.tile(layers[:, None], 120), 10, 15
    yield "white noise", rng.uniform(2000, rng.uniform(2100, 4000), (64, 90)), 10, 15
    yield "uniform", np.full((60, 100), rng.uniform(1500, 4000)), 10, rng.uniform(5, 30)
    yield "250 m cells", rng.uniform(1500, 4500, (4, 6)), 250, 12


def ratios(speed, spacing, frequency, rng, boundary):
    width, depth = extent = (np.array(speed.shape[::-1]) - 1) * spacing
    x, z = rng.uniform(0.01, 1, 2) * extent
    source = [(x, 10), (x, z), (0, z), (width, depth)][rng.integers(4)]
    sources = np.r_[[source], np.c_[np.linspace(0, width, 16), np.full(16, 10)]]
    grid = np.stack(np.meshgrid(*np.linspace(0, extent, 48).T), axis=-1).reshape(-1, 2)
    sets = grid, np.c_[np.linspace(0, width, 128), np.full(128, 30)], rng.random((1, 2)) * extent

    def solve(sources, receivers, tolerance):
        job = {"spacing": spacing, "frequency": frequency, "tolerance": tolerance}
        return wavecast.solve(speed, **job, sources=sources, receivers=receivers, boundary=boundary)

    truth = solve(source, np.concatenate(sets), 1e-4)
    truths = np.split(truth, np.cumsum([len(points) for points in sets])[:-1], axis=1)
    survey = solve(sources, sets[1], 1e-4)
    for tolerance in TOLERANCES:
        row = [
            np.linalg.norm(solve(source, points, tolerance) - true[0]) / np.linalg.norm(true[0])
            for points, true in zip(sets, truths, strict=True)
        ]
        miss = solve(sources, sets[1], tolerance) - survey
        row.append(np.linalg.norm(miss) / np.linalg.norm(survey))
        row.append(max(np.linalg.norm(miss, axis=1) / np.linalg.norm(survey, axis=1)))
        yield np.array(row) / tolerance


def main(rounds, boundary):
    rng, found = np.random.default_rng(1), defaultdict(list)
    for _ in range(rounds):
        for kind, *medium in media(rng):
            found[kind] += ratios(*medium, rng, boundary)
    print("| Media | Count | Grid | Line | One receiver | 17 sources | Worst of the 17 |")
    print("|---" * 7 + "|")
    for kind, rows in found.items():
        worst = " | ".join(f"{ratio:.2f}" for ratio in np.max(rows, axis=0))
        print(f"| {kind} | {len(rows) // len(TOLERANCES)} | {worst} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", nargs="?", type=int, default=20)
    parser.add_argument("--boundary", choices=BOUNDARIES, default="absorbing")
    main(**vars(parser.parse_args()))
