"""born against the solver at equal error, on one core: training family, 15 Hz, all 128² nodes.

    OMP_NUM_THREADS=1 python benchmarks/born.py [--run RUN]

The contenders take turns. Times are medians of CPU time, with each contender's set-up cached.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
import torch
from born_accuracy import SURVEY, errors
from measuring import seconds

import wavecast
from wavecast.report.costs import solver_seconds

TOLERANCES = (0.1, 0.03, 0.01, 1e-3)


def milliseconds(answer, speed):
    answer(speed)  # The others have pushed its set-up out of the caches.
    return 1e3 * seconds(partial(answer, speed)) / len(speed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", default="born")
    parser.add_argument("--samples", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    torch.set_num_threads(1)
    speed = wavecast.sample_speeds(options.samples, seed=2025)
    solve = partial(wavecast.solve, **SURVEY, threads=1)
    predict = partial(wavecast.load(options.run, device="cpu").predict, **SURVEY)
    contenders = {"born, fixed": partial(predict, tolerance=None), "born, adaptive": predict}
    contenders |= {f"solver, {each:g}": partial(solve, tolerance=each) for each in TOLERANCES}

    truth = solve(speed, tolerance=1e-4)
    rounds = [
        [[milliseconds(answer, s) for s in (speed, speed[:1])] for answer in contenders.values()]
        for _ in range(options.rounds)
    ]
    table = pd.DataFrame(np.median(rounds, 0), list(contenders), ["ms in a batch", "ms alone"])
    table["error"] = [errors(answer(speed), truth).mean() for answer in contenders.values()]
    print(table.to_string(float_format="{:.3g}".format))
    ours, solvers = table.iloc[0], table.iloc[2:]
    solvers = solvers.rename(columns={"error": "rel_l2", "ms in a batch": "seconds"})
    ratio = ours["ms in a batch"] / solver_seconds(solvers, ours["error"])
    print(f"In a batch, born takes {ratio:.2f} times as long as the solver needs for its error")


if __name__ == "__main__":
    main()
