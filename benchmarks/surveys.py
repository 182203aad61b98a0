"""A survey's cost and error, for the solver and the models, at the paper's size and ten times it.

    OMP_NUM_THREADS=1 python benchmarks/surveys.py [--hyperneural RUN] [--born RUN]

Ten times the size is 640 sources on the same line. Each row runs in a fresh process, on one thread,
and gives CPU time with its set-up cached. Without a run, hyperneural has its default size and
random weights, so its times hold and its errors mean nothing.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from measuring import in_new_process, peak_megabytes, seconds

import wavecast
from wavecast.metrics import relative_error
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import SurveyTask
from wavecast.training.trainer import train

SAMPLES = 3
RECEIVERS = np.column_stack([np.linspace(0, 1270, 128), np.full(128, 30)])


def survey(sources):
    line = np.column_stack([np.linspace(0, 1260, sources), np.full(sources, 10)])
    return {"spacing": 10, "frequency": 15, "sources": line, "receivers": RECEIVERS}


def prepare(folder, speed):
    """The true surveys by their count of sources. `folder` gets an untrained hyperneural."""
    truths = {
        count: wavecast.solve(speed[:samples], **survey(count), tolerance=1e-4)
        for count, samples in ((64, SAMPLES), (640, 1))
    }
    task = SurveyTask(
        extent=(1270, 1270),
        frequency=15,
        sources=survey(64)["sources"],
        amplitude=1,
        speed_shape=(128, 128),
        receiver_shape=(1, 128),
        receivers=RECEIVERS,
        network_shape=(64, 64),
    )
    data = {"speed": speed, "pressure": truths[64][:, :, None]}
    given = {"training": data, "validation": data, "recipe": Recipe(epochs=0), "fingerprint": ""}
    train(folder, model="hyperneural", task=task, **given)
    return truths


def measure(run, options, speed, truths):
    """Columns for each count of sources. A gradient is that of one sample, forward run included."""
    torch.set_num_threads(1)
    answer = wavecast.load(run, device="cpu").predict if run else partial(wavecast.solve, threads=1)
    row = {}
    for count, truth in truths.items():
        ask = partial(answer, **survey(count), **options)
        given = speed[: len(truth)]
        error = relative_error(torch.tensor(ask(given)), torch.tensor(truth)).mean().item()
        row[count, "error"] = error
        row[count, "ms"] = 1e3 * seconds(partial(ask, given)) / len(given)
        if options.get("tolerance", 0) is not None:  # The fixed stages' is autograd's: seconds.

            def gradient(ask=ask, given=given):
                for each in given:
                    ask(torch.tensor(each, requires_grad=True)).abs().square().sum().backward()

            row[count, "gradient ms"] = 1e3 * min(seconds(gradient) for _ in range(2)) / len(given)
        row[count, "peak MB"] = peak_megabytes()
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hyperneural")
    parser.add_argument("--born", default="born")
    runs = parser.parse_args()
    speed = wavecast.sample_speeds(SAMPLES, seed=2026)
    with tempfile.TemporaryDirectory() as folder:
        truths = in_new_process(prepare, Path(folder), speed)
        contenders = {
            "solve, 0.03": (None, {"tolerance": 0.03}),
            "solve, 0.001": (None, {}),
            "born, fixed": (runs.born, {"tolerance": None}),
            "born, 0.02": (runs.born, {}),
            "hyperneural": (runs.hyperneural or folder, {}),
        }
        rows = [in_new_process(measure, *each, speed, truths) for each in contenders.values()]
        table = pd.DataFrame(rows, list(contenders))
    table.columns = pd.MultiIndex.from_tuples([(f"{n} sources", key) for n, key in table.columns])
    print(table.to_string(float_format="{:.4g}".format, na_rep="–"))


if __name__ == "__main__":
    main()
