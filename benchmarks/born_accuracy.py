"""born's errors and estimates, against the solver, by default on all 128² nodes.

    python benchmarks/born_accuracy.py            # the training family, by frequency and source
    python benchmarks/born_accuracy.py FILE ...   # 128² windows of velocity models
    python benchmarks/born_accuracy.py --families --samples 100   # on the 64² wavefield grid
    python benchmarks/born_accuracy.py --stress --samples 200     # made-up hard cases

A file's cells are taken as 10 m, whatever it says.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import timed

import wavecast
from wavecast.prediction import ignore_doubts
from wavecast.prediction.born import TOLERANCE
from wavecast.report.published import TABLES

SURVEY = {"spacing": 10, "frequency": 15, "sources": [(610, 10)]}
SOURCES = {"shallow": (610, 10), "deep": (733, 811), "side": (0, 400), "corner": (1270, 1270)}
SIDE = 128


def errors(pressure, truth):
    """Relative L², (sample, source)."""
    return np.linalg.norm(pressure - truth, axis=(2, 3)) / np.linalg.norm(truth, axis=(2, 3))


def windows(path, across):
    """`across` windows spread along the top of the model, and as many along its bottom."""
    speed = wavecast.read_velocity(path, spacing=10).values
    if min(speed.shape) < SIDE:
        raise SystemExit(f"{path} holds {speed.shape} speeds, but a window takes {SIDE} x {SIDE}.")
    lefts = np.linspace(0, speed.shape[1] - SIDE, across).astype(int)
    return np.stack(
        [rows[:, x : x + SIDE] for rows in (speed[:SIDE], speed[-SIDE:]) for x in lefts]
    )


def scores(model, speed, survey):
    truth = wavecast.solve(speed, **survey, tolerance=3e-4)
    fixed, _ = model.predict(speed, **survey, tolerance=None, return_estimate=True)
    (pressure, estimate), took = timed(lambda: model.predict(speed, **survey, return_estimate=True))
    error = errors(pressure, truth)
    return {
        "fixed mean": errors(fixed, truth).mean(),
        "mean": error.mean(),
        "worst": error.max(),
        "estimate": estimate.mean(),
        "worst error / estimate": (error / estimate).max(),
        "flagged": np.count_nonzero(estimate > TOLERANCE),
        "ms": 1e3 * took / error.size,
    }


def families(runs, samples):
    """The fixed stages on new speeds of the paper's families, which no data set holds."""
    survey = SURVEY | {"receivers": np.indices((64, 64))[::-1].reshape(2, -1).T * 1270 / 63}
    models = {run: wavecast.load(run, device="cpu") for run in runs}
    models["untrained"] = wavecast.load(runs[0], device="cpu")
    models["untrained"].model.weights.zero_()
    tables = {}
    for seed, (name, family) in enumerate(TABLES.items()):
        law = {key: getattr(family, key) for key in ("lengths", "smoothness", "speed_range")}
        speed = wavecast.sample_speeds(samples, **law, seed=3000 + seed)
        truth = wavecast.solve(speed, **survey)[:, :, None]
        for run, model in models.items():
            pressure, estimate = model.predict(
                speed, **survey, tolerance=None, return_estimate=True
            )
            error = errors(pressure[:, :, None], truth)
            tables[name, run] = pd.DataFrame({"error": error[:, 0], "estimate": estimate[:, 0]})
    table = pd.concat(tables, names=["family", "run", "sample"])
    summary = table["error"].groupby(["run", "family"], sort=False).agg(["mean", "max"])
    print(summary.to_string(float_format="{:.2g}".format))
    first = table.drop("test", level="family").xs(runs[0], level="run")
    ratios = (first["estimate"] / first["error"]).quantile([0, 0.05, 0.5, 0.95])
    print(f"Rank correlation of estimate and error: {first.corr('spearman').iloc[0, 1]:.2f}")
    print(f"Quantiles of estimate / error: {ratios.round(2).to_dict()}")


def hard_case(rng):
    """Slow or fast layers and bodies on a gradient, and a source that is often by a side."""
    z, x = 10.0 * np.indices((SIDE, SIDE))
    speed = rng.uniform(1500, 3000) + rng.uniform(0, 2.5) * z
    for _ in range(rng.integers(4)):
        level = z - rng.uniform(0, 1270) - rng.choice([0, 0.3]) * x
        distance = abs(level) if rng.random() < 0.6 else np.hypot(level, x - rng.uniform(0, 1270))
        inside = distance < np.exp(rng.uniform(np.log(12), np.log(500)))
        speed[inside] = np.exp(rng.uniform(np.log(800), np.log(8000)))
    source = [
        rng.choice([0, 3, 1270, *rng.uniform(0, 1270, 4)]),
        rng.choice([1, 10, 1270, *rng.uniform(1, 1270, 3)]),
    ]
    return speed, SURVEY | {"frequency": rng.uniform(7, 15), "sources": [source]}


def stress(model, count, seed):
    rng = np.random.default_rng(seed)
    cases = (hard_case(rng) for _ in range(count))
    table = pd.DataFrame(scores(model, speed[None], survey) for speed, survey in cases)
    passed = table["mean"][table["flagged"] == 0]
    print(f"Warned: {count - len(passed)} of {count}. Median: {table['ms'].median():.0f} ms.")
    print(f"Of the rest, {sum(passed > TOLERANCE)} missed the tolerance.")
    print(f"Their errors: mean {passed.mean():.2g}, worst {passed.max():.2g}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--run", nargs="+", default=["born"], help="several with --families")
    parser.add_argument("--families", action="store_true")
    parser.add_argument("--stress", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="of the hard cases")
    parser.add_argument("--samples", type=int, default=20, help="or windows of each file")
    options = parser.parse_args()
    ignore_doubts()
    if options.families:
        return families(options.run, options.samples)
    model, rows = wavecast.load(options.run[0], device="cpu"), {}
    if options.stress:
        return stress(model, options.samples, options.seed)
    for path in options.files:
        speed = windows(path, max(1, options.samples // 2))
        for name in ("shallow", "deep"):
            rows[path.name, name] = scores(model, speed, SURVEY | {"sources": [SOURCES[name]]})
    if not options.files:
        speed = wavecast.sample_speeds(options.samples, seed=2025)
        for frequency in (7, 11, 15):
            for name, source in SOURCES.items():
                survey = SURVEY | {"frequency": frequency, "sources": [source]}
                rows[f"{frequency} Hz", name] = scores(model, speed, survey)
    print(pd.DataFrame(rows).T.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
