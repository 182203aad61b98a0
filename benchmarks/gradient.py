"""A solve with its gradient against the solve alone, on one core, taking turns.

python benchmarks/gradient.py
"""

import time
from statistics import median

import numpy as np
import torch

import wavecast

ROUNDS = 7


def line(count, depth, width=1270):
    return [(x, depth) for x in np.linspace(0, width, count)]


SURVEY = {"sources": line(64, 10, 1260), "receivers": line(128, 30)}
CASES = {
    "One source, every node": (8, 128, {"sources": [(610, 10)]}),
    "The 64 × 128 survey": (8, 128, SURVEY),
    "The same at 3 Hz": (8, 128, SURVEY | {"frequency": 3}),
    "The same at tolerance 1e-4": (2, 128, SURVEY | {"tolerance": 1e-4}),
    "640 sources": (2, 128, SURVEY | {"sources": line(640, 10)}),
    "One source, 10× the area": (2, 405, {"sources": [(610, 10)]}),
    "64 × 128, 10× the area": (
        2,
        405,
        {"sources": line(64, 10, 4040), "receivers": line(128, 30, 4040)},
    ),
}


def main():
    torch.set_num_threads(1)
    print("| Problem | Solve, ms | With its gradient, ms | Ratio |\n|---|--:|--:|--:|")
    for name, (count, nodes, case) in CASES.items():
        job = {"spacing": 10, "frequency": 15, "threads": 1} | case
        speeds = wavecast.sample_speeds(
            count, shape=(nodes, nodes), lengths=[12.7 / (nodes - 1)] * 2
        )
        alone, both = [], []
        for _ in range(1 + ROUNDS):
            began = time.process_time()
            for speed in speeds:
                wavecast.solve(speed, **job)
            alone.append((middle := time.process_time()) - began)
            for speed in speeds:
                pressure = wavecast.solve(torch.tensor(speed, requires_grad=True), **job)
                pressure.backward(pressure.detach())
            both.append(time.process_time() - middle)
        first, second = (1000 * median(times[1:]) / count for times in (alone, both))
        print(f"| {name} | {first:.1f} | {second:.1f} | {second / first:.2f} |")


if __name__ == "__main__":
    main()
