"""Time the seven data sets, and race 2D Navier–Stokes against the published scheme, on one core.

python benchmarks/equations.py            # about two minutes
python benchmarks/equations.py --whole ns_2d_nu1e-4   # the race alone, from t = 0: minutes more
"""

import argparse
from functools import partial

import numpy as np
import torch
from measuring import timed
from threadpoolctl import threadpool_limits
from torch import Tensor

from wavecast.equations import equation_settings, sample_solutions
from wavecast.equations.initial import VORTICITY_MODES, gaussian_torus
from wavecast.equations.reference import crank_nicolson
from wavecast.equations.vorticity import evolve, published_forcing

# Samples that the paper uses, and samples timed here.
SIZES = {
    "advection_1d": (10_000, 200),
    "burgers_1d_nu1e-3": (10_000, 200),
    "burgers_1d_nu1e-1": (10_000, 200),
    "ns_1d": (10_000, 100),
    "ns_2d_nu1e-3": (3000, 4),
    "ns_2d_nu1e-4": (3000, 4),
    "darcy_2d": (3000, 50),
}
TARGET_TIMES = {"ns_2d_nu1e-3": 50, "ns_2d_nu1e-4": 20}
# Three times the cells keep the same centres.
TRUTHS = {
    "advection_1d": ([2], {"scheme": "exact"}),
    "burgers_1d_nu1e-3": ([2], {"cells": 3072}),
    "ns_1d": ([0.15], {"cells": 3072}),
}


def time_data_sets() -> None:
    print(f"{'':20}{'first call s':>14}{'timed':>7}{'ms a sample':>13}{'scaled to':>11}{'min':>7}")
    for name, (size, count) in SIZES.items():
        settings = {"times": range(1, TARGET_TIMES[name] + 1)} if name in TARGET_TIMES else {}
        draw = partial(sample_solutions, name, device="cpu", **settings)
        first = timed(partial(draw, 1))[1]
        each = timed(partial(draw, count))[1] / count
        print(f"{name:20}{first:14.1f}{count:7}{1e3 * each:13.1f}{size:11}{size * each / 60:7.1f}")


def measure_errors(count: int = 20) -> None:
    print(f"\nRelative L² error of {count} samples")
    for name, (times, truth) in TRUTHS.items():
        found, exact = (
            sample_solutions(name, count, times=times, **settings).arrays
            for settings in ({}, truth)
        )
        variable = "velocity" if name == "ns_1d" else "u"
        gaps = np.linalg.norm(found[variable] - exact[variable], axis=(1, 2))
        gaps /= np.linalg.norm(exact[variable], axis=(1, 2))
        print(f"{name:20}t = {times[0]:<6}median {np.median(gaps):.1e}, worst {gaps.max():.1e}")


def race(name: str, whole: bool) -> None:
    """Up to the paper's target time: the last unit of time, where the flow is fastest, or all."""
    settings, end = equation_settings(name), TARGET_TIMES[name]
    viscosity, forcing = settings["viscosity"], published_forcing(VORTICITY_MODES)

    def solve(start: Tensor, duration: float, **changes: float) -> Tensor:
        limits = {key: settings[key] for key in ("cells", "longest_step", "tolerance")} | changes
        [[(torus, w)]] = evolve(start[None], forcing, [duration], viscosity, **limits)
        return torus.values(w, VORTICITY_MODES)

    start, span = torch.from_numpy(gaussian_torus(np.random.default_rng(0))), end
    if not whole:
        start, span = solve(start.float(), end - 1).double(), 1
    truth = solve(start, span, longest_step=0.01, tolerance=1e-6)
    published = partial(crank_nicolson, forcing=forcing, duration=span, viscosity=viscosity)
    contenders = {
        "wavecast": partial(solve, start.float(), span),
        "Crank–Nicolson, float32": partial(published, start.float()),
        "wavecast, tolerance 1e-5": partial(solve, start.float(), span, tolerance=1e-5),
    }
    if not whole:
        contenders["Crank–Nicolson, float64"] = partial(published, start)
    print(f"\n{name}, t = {end - span} to {end}{'seconds':>14}{'error':>10}")
    for label, work in contenders.items():
        found, seconds = timed(work)
        print(f"  {label:30}{seconds:8.3f}{(found - truth).norm() / truth.norm():10.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", choices=TARGET_TIMES)
    chosen = parser.parse_args().whole
    torch.set_num_threads(1)
    with threadpool_limits(1):
        if chosen:
            race(chosen, whole=True)
        else:
            time_data_sets()
            measure_errors()
            for name in TARGET_TIMES:
                race(name, whole=False)
