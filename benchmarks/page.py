"""Time and peak memory of the report's own work, at the full study's size and at ten times that.

    python benchmarks/page.py

Each row runs in a fresh process, on one thread. The models' predictions are left out: the browser
asks each for three samples a test set, whatever the set's size.
"""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import in_new_process, peak_megabytes, timed

import wavecast
from wavecast.report.labels import labelled
from wavecast.report.page.browser import Browser, Case, Scored, View, ranked_samples
from wavecast.report.page.rendering import write_page
from wavecast.report.page.sections import sections
from wavecast.stages.sample_errors import read_sample_errors

MODELS = [f"model_{number}" for number in range(9)]
SAMPLES, TEST_SETS, FIGURES = 20_000, 14, 40
FIGURE = Path(__file__).parents[1] / "docs/figures/error_estimates.png"


def prepare(folder: Path) -> None:
    speeds = wavecast.sample_speeds(3 * len(MODELS))
    fields = wavecast.solve(speeds, spacing=10, frequency=15, sources=[(610, 10)], tolerance=0.03)
    np.savez(folder / "fields.npz", speeds=speeds, fields=fields[:, 0, ::2, ::2].astype("c8"))
    (folder / "figures").mkdir()
    (folder / "figures/one.png").write_bytes(FIGURE.read_bytes())
    for times in (1, 10):
        errors = np.random.default_rng(0).random(times * SAMPLES).round(6)
        rows = pd.DataFrame({"model": "?", "variant": "", "test_set": "test", "rel_l2": errors})
        heading, text = rows.to_csv(index_label="sample").split("\n", 1)
        copies = (text.replace("?", model) for model in MODELS)
        (folder / f"{times}.csv").write_text(heading + "\n" + "".join(copies))


def rank(folder: Path, times: int) -> tuple[str, int]:
    errors = labelled(read_sample_errors([folder / f"{times}.csv"], MODELS))
    for _, rows in errors.groupby("label"):
        ranked_samples(rows.set_index("sample")["rel_l2"])
    return f"Rank {len(errors):,} errors", 0


def pack(folder: Path, times: int) -> tuple[str, int]:
    """The worst case: no two models share a sample."""
    speeds, fields = np.load(folder / "fields.npz").values()
    browser, view = Browser(), View((1270, 1270), [[610, 10]], [])
    for experiment in range(times):
        sets = {}
        for number in range(TEST_SETS):
            speed, field = (np.roll(a, (experiment, number), (1, 2)) for a in (speeds, fields))
            guess = 0.8 * field + 0.2 * field[::-1, :, ::-1]
            cases = (Case(n, 0.2, speed[n], field[n], guess[n]) for n in range(len(speed)))
            sets[str(number)] = {
                model: Scored(0.2, {rank: next(cases) for rank in ("best", "median", "worst")})
                for model in MODELS
            }
        browser.add(str(experiment), view, sets, "", "")
    size = (folder / f"{times}.json").write_text(json.dumps(browser.data()))
    return f"Pack {times * TEST_SETS * len(speeds):,} cases", size


def render(folder: Path, times: int) -> tuple[str, int]:
    exhibit = dict.fromkeys(["topic", "title", "caption", "paper", "experiment", "files"], "")
    write_page(
        folder / "report.html",
        **dict.fromkeys(["study", "credit", "has_velocity_file", "times", "settings"], ""),
        made=datetime.now(UTC),
        experiments=[],
        sweeps=[],
        sections=sections([exhibit | {"stem": "figures/one"}] * times * FIGURES, folder, []),
        browser=json.loads((folder / f"{times}.json").read_text()),
        versions={"wavecast": ""},
    )
    return f"Page of those and {times * FIGURES} figures", (folder / "report.html").stat().st_size


def measured(step, folder: Path, times: int) -> str:
    (what, size), took = timed(lambda: step(folder, times))
    output = f"{size / 1e6:.1f}" if size else ""
    return f"| {what} | {took:.1f} | {peak_megabytes():.0f} | {output} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        in_new_process(prepare, Path(scratch))
        print("| Step | CPU s | Peak MB | Output MB |\n|---|--:|--:|--:|")
        for times in (1, 10):
            for step in (rank, pack, render):
                print(in_new_process(measured, step, Path(scratch), times), flush=True)
