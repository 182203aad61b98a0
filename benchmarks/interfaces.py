"""`solve` and `predict` through Python and through the command, small and large, and `--help`.

    OMP_NUM_THREADS=1 python benchmarks/interfaces.py [--rounds 2] [--families]

"Call" is the function alone, in a warm process. "Script" is a new Python process that reads the
model, calls the function and saves its answer. "Command" does the same through `wavecast`. They
take turns, after an untimed run that compiles whatever is missing. Times are mean seconds.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd
import yaml

import wavecast
from wavecast import media
from wavecast.prediction import ignore_doubts

COMMAND = Path(sysconfig.get_path("scripts"), "wavecast")
SCRIPT = """
import numpy, wavecast
speed = wavecast.read_velocity("{model}", spacing=10)
numpy.save("p.npy", wavecast.{function}(speed, spacing=10, **{job}))
"""
PAPER = {"frequency": 15, "sources": [(610, 10)]}
LONG = {"frequency": 10, "sources": [(8500, 10)], "tolerance": 0.01}
LINE = {"frequency": 15, "sources": [(x, 10) for x in range(0, 1270, 20)]}
# The command, its model, and the job as Python and as options.
CASES = {
    "solve, 128²": ("solve", "small.npy", PAPER, "--frequency 15 --source 610,10"),
    "solve, 351 × 1701": (
        "solve",
        "large.npy",
        LONG,
        "--frequency 10 --source 8500,10 --tolerance 0.01",
    ),
    "predict, 1 source": ("predict born", "small.npy", PAPER, ""),
    "predict, 64 sources": ("predict born", "small.npy", LINE, "--source 0:1260:20,10"),
}


def seconds(work):
    """Wall time, and the processor time of this process and its children."""

    def clocks():
        times = os.times()
        return np.array([perf_counter(), process_time() + times[2] + times[3]])

    began = clocks()
    work()
    return clocks() - began


def process(*words):
    return partial(subprocess.run, words, check=True, capture_output=True)


def contenders():
    born = wavecast.load("born", device="cpu")
    found = {("--help", "command"): process(COMMAND, "--help")}
    for name, (command, model, job, options) in CASES.items():
        is_solve = command == "solve"
        function = wavecast.solve if is_solve else born.predict
        found[name, "call"] = partial(function, np.load(model), spacing=10, **job)
        found[name, "call"]()
        source = "solve" if is_solve else "load('born').predict"
        script = SCRIPT.format(model=model, function=source, job=job)
        found[name, "script"] = process(sys.executable, "-c", script)
        line = f"{command} {model} --spacing 10 {options}"
        found[name, "command"] = process(COMMAND, *line.split(), "--out", "p.npy")
        if name == "solve, 128²":
            for more in ("--out p.zarr", "--out p.npy --plot p.png"):
                found[f"{name}, {more}", "command"] = process(COMMAND, *f"{line} {more}".split())
    return found


def families(samples=1000):
    """How often born says that a family lies outside its training."""
    config = yaml.safe_load((Path(__file__).parents[1] / "config/config.yaml").read_text())
    laws = {"training": config["training_families"]["training"]} | config["families"]
    usual = wavecast.load("born").training_spans
    print(usual)
    for name, law in laws.items():
        if "smoothness" in law:
            speeds = wavecast.sample_speeds(samples, **law, seed=2027, stream=[name])
            print(name, sum(bool(media.departures(speed[None], usual)) for speed in speeds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--families", action="store_true", help=families.__doc__)
    options = parser.parse_args()
    if options.families:
        return families()
    ignore_doubts()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        np.save("small.npy", wavecast.sample_speeds(1)[0])
        section = {"shape": (351, 1701), "extent": (17000, 3500)}
        np.save("large.npy", wavecast.sample_geology(1, "faults", **section)[0])
        works = contenders()
        rounds = [[seconds(work) for work in works.values()] for _ in range(options.rounds)]
    index = pd.MultiIndex.from_tuples(works)
    table = pd.DataFrame(np.mean(rounds, 0), index, ["wall", "processor"])
    print(table.unstack(sort=False).to_string(float_format="{:.3g}".format, na_rep=""))


if __name__ == "__main__":
    main()
