"""CPU time and peak memory of the report's stages, at the paper's size and at ten times that.

    python benchmarks/study.py

Each row runs in a fresh process, on one thread, and leaves out its imports.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import in_new_process, peak_megabytes, seconds

from wavecast.models import model_settings
from wavecast.planning.paper import ARCHITECTURES

SEEDS, SAMPLES = 6, 20_000
type Work = tuple[str, Callable[[], None]]


def ablation_table(folder: Path, times: int) -> Work:
    from wavecast.stages.table import run

    settings, samples = _ablation(folder, times)
    work = partial(run, settings | {"summary": False}, samples=samples, files=[folder / "t.csv"])
    return f"Table 4, {len(ARCHITECTURES) * SEEDS * SAMPLES * times:,} errors", work


def ablation_violins(folder: Path, times: int) -> Work:
    from wavecast.stages.violins import run

    settings, samples = _ablation(folder, times)
    work = partial(run, settings, samples=samples, files=[folder / "v.png"])
    return f"Fig. 9, {len(ARCHITECTURES) * SEEDS * SAMPLES * times:,} errors", work


def architectures(folder: Path, times: int) -> Work:
    from wavecast.stages.architectures import run

    models = [
        {"model": name, "variant": f"v{copy}", "settings": model_settings(name)}
        for name in ARCHITECTURES
        for copy in range(times)
    ]
    work = partial(run, {"models": models, "note": ""}, files=[folder / "a.csv"])
    return f"Table 2, {len(models)} models", work


def dataset_picture(folder: Path, times: int) -> Work:
    from wavecast.report.figures.dataset import plot_dataset

    side = round(128 * times**0.5)
    speed = np.random.default_rng(0).uniform(1500, 5000, (2, side, side))
    about = {"extent": (1270, 1270), "sources": [(610, 10)], "title": "", "note": ""}
    work = partial(plot_dataset, speed, np.exp(1j * speed), folder / "d", **about)  # type: ignore[arg-type]
    return f"Fig. 4, {side}² nodes", work


def _ablation(folder: Path, times: int) -> tuple[dict[str, object], list[Path]]:
    """Settings, and a file of samples' errors for each seed."""
    files = [folder / f"{times}_{seed}.csv" for seed in range(SEEDS)]
    errors = np.random.default_rng(0).lognormal(-2, 0.3, times * SAMPLES).tolist()
    heading = "dataset,model,variant,depth,learning_rate,seed,status,test_set,sample,rel_l2\n"
    rows = "".join(f"?,{sample},{error}\n" for sample, error in enumerate(errors))
    for seed, file in enumerate(files):
        with file.open("w") as stream:
            stream.write(heading)
            for name in ARCHITECTURES:
                stream.write(rows.replace("?", f"15hz,{name},,4,0.001,{seed},ok,test"))
    activations = dict.fromkeys(ARCHITECTURES, "identity")
    about = {"compare": ["test"], "activations": activations, "note": ""}
    return {"models": ARCHITECTURES, **about}, files


def measured(stage: Callable[[Path, int], Work], times: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        name, work = stage(Path(folder), times)
        return f"| {name} | {seconds(work):.2f} | {peak_megabytes():,.0f} |"


if __name__ == "__main__":
    print("| Stage | CPU s | Peak MB |\n|---|--:|--:|")
    for stage in (ablation_table, ablation_violins, architectures, dataset_picture):
        for times in (1, 10):
            print(in_new_process(measured, stage, times), flush=True)
