"""Each feature through Python, the command and Snakemake, small and large, on one core.

    OMP_NUM_THREADS=1 python benchmarks/interfaces.py [--rounds 2] [--only PART] [--families]

"Call" is the Python code alone, in a warm process. "Script" is the same code in a new process.
"Command" is `wavecast`. "Snakemake" reruns one rule's jobs in a working directory, and stores what
they make. They take turns, after an untimed call that compiles whatever is missing. Times are the
least seconds on the clock.
"""

import argparse
import io
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import chdir, redirect_stderr
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from measuring import seconds

import wavecast
from wavecast import media
from wavecast.prediction import ignore_doubts

SCRIPTS = Path(sysconfig.get_path("scripts"))
# Samples in each of three splits, and an inversion's iterations.
SIZES = {"small": (50, 5), "large": (1000, 100)}
FREQUENCY = 13  # which nothing was tuned to

PRESET = """
study: timed
run: [helmholtz_15hz]
run_sweeps: [bregman_control]
analyses: [inversion]
experiments:
  helmholtz_15hz: {{models: [fno], seeds: [1], splits: [test], families: [], outputs: [tables]}}
datasets:
  15hz: {{frequency: {frequency}, samples: &n {{train: {n}, validation: {n}, test: {n}}}}}
field_datasets: {{burgers_1d_nu1e-3: {{samples: *n}}}}
training: {{epochs: 1}}
inversion:
  {{samples: 1, frequencies: [5], methods: [lbfgs], forwards: [solver],
   lbfgs: {{iterations: {steps}, members: 1}}}}
compute: {{train_threads: 1, device: cpu}}
"""
SOLVE = f"""
receivers = numpy.stack(numpy.meshgrid(*[numpy.linspace(0, 1270, 64)] * 2), -1).reshape(-1, 2)
job = dict(spacing=10, frequency={FREQUENCY}, sources=[(610, 10)], receivers=receivers)
numpy.save("p.npy", wavecast.solve(numpy.load("speeds.npy"), **job))
"""
TRAIN = f"""
import shutil, zarr
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train
task = WavefieldTask(extent=(1270, 1270), frequency={FREQUENCY}, sources=[(610, 10)],
    amplitude=1.27 - 1.27j, speed_shape=(128, 128), receiver_shape=(64, 64))
data = [zarr.open_group(f"data/timed/15hz/{{name}}.zarr") for name in ("train", "validation")]
shutil.rmtree("run", ignore_errors=True)
train("run", model="fno", settings={{}}, task=task, training=data[0], validation=data[1],
    recipe=Recipe(epochs=1), fingerprint="", device="cpu")
"""
EVALUATE = """
import zarr
from wavecast.evaluation import evaluate
evaluate("run", zarr.open_group("data/timed/15hz/test.zarr"), device="cpu")[0].to_csv("errors.csv")
"""


class Case(NamedTuple):
    python: str = ""
    command: str = ""
    rule: str = ""


def on_a_model(function, model, job, words):
    return Case(
        f"speed = wavecast.read_velocity('{model}', spacing=10)\n"
        f"numpy.save('p.npy', wavecast.{function}(speed, spacing=10, **{job}))",
        f"{words} {model} --spacing 10 --out p.npy",
    )


def model_cases():
    """What a user with one velocity model asks for."""
    np.save("small.npy", wavecast.sample_speeds(1)[0])
    section = {"shape": (351, 1701), "extent": (17000, 3500)}
    np.save("large.npy", large := wavecast.sample_geology(1, "faults", **section)[0])
    np.savetxt("large.txt", large, "%.1f")
    one = {"frequency": 15, "sources": [(610, 10)]}
    long = {"frequency": 10, "sources": [(8500, 10)], "tolerance": 0.01}
    line = {"frequency": 15, "sources": [(x, 10) for x in range(0, 1270, 20)]}
    small, born = "solve --frequency 15 --source 610,10", "load('born', device='cpu').predict"
    wide = "solve --frequency 10 --source 8500,10 --tolerance 0.01"
    return {
        "--help": Case(command="--help"),
        "init": Case(command="init folder"),
        "solve, 128²": on_a_model("solve", "small.npy", one, small),
        "the same, to zarr": Case(command=f"{small} small.npy --spacing 10 --out p.zarr"),
        "the same, to a picture": Case(command=f"{small} small.npy --spacing 10 --plot p.png"),
        "solve, 351 × 1701": on_a_model("solve", "large.npy", long, wide),
        "the same, from text": on_a_model("solve", "large.txt", long, wide),
        "predict, 1 source": on_a_model(born, "small.npy", one, "predict born"),
        "predict, 64 sources": on_a_model(
            born, "small.npy", line, "predict --source 0:1260:20,10 born"
        ),
    }


def study_cases(n, steps):
    """The stages of a study, in order."""
    process("wavecast", "init", ".")()
    Path("timed.yaml").write_text(PRESET.format(n=n, steps=steps, frequency=FREQUENCY))
    survey = "results/timed/inversion/survey_0.npz"
    options = f"iterations={steps}, members=1"
    return {
        "plan, or a dry run": Case(command="plan timed.yaml", rule="--dry-run"),
        f"draw {3 * n} speeds": Case(
            f"numpy.save('speeds.npy', wavecast.sample_speeds({3 * n}))", rule="speeds"
        ),
        f"solve {3 * n} media": Case(SOLVE, rule="solve"),
        "assemble them": Case(rule="assemble"),
        f"train fno on {n}": Case(TRAIN, rule="train"),
        f"evaluate it on {n}": Case(EVALUATE, rule="evaluate"),
        "tabulate that": Case(rule="table"),
        f"solve Burgers {3 * n} times": Case(
            "from wavecast.equations import sample_solutions\n"
            f"arrays, _ = sample_solutions('burgers_1d_nu1e-3', {3 * n}, times=[0, 2])\n"
            "numpy.save('u.npy', arrays['u'])",
            rule="solutions",
        ),
        "simulate a survey": Case(rule="observations"),
        f"invert it, {steps} iterations": Case(
            f"wavecast.invert('{survey}', {options}).save('e.npz')",
            f"invert {survey} --iterations {steps} --members 1 --out e.npz",
            "invert",
        ),
    }


def process(program, *words):
    return partial(subprocess.run, [SCRIPTS / program, *words], check=True, capture_output=True)


def interfaces(case):
    found = {}
    if case.python:
        code = f"import numpy, wavecast\n{case.python}"
        found |= {"call": partial(exec, code, {}), "script": process(sys.executable, "-c", code)}
    if case.command:
        found["command"] = process("wavecast", *case.command.split())
    if case.rule:
        words = f"--until {case.rule} --forcerun {case.rule}" if case.rule.isalpha() else case.rule
        run = process("snakemake", *f"--cores 1 {words} --configfile timed.yaml".split())
        found["snakemake"] = partial(untrained, run) if case.rule == "train" else run
    return found


def untrained(run):
    """Or the job would find its checkpoint, and have nothing to do."""
    shutil.rmtree("results/timed/runs", ignore_errors=True)
    run()


def race(cases, rounds):
    table = {}
    for name, case in cases.items():
        works = interfaces(case)
        with redirect_stderr(io.StringIO()):
            next(iter(works.values()))()
            times = [
                [seconds(work, perf_counter) for work in works.values()] for _ in range(rounds)
            ]
        table[name] = dict(zip(works, np.min(times, 0), strict=True))
    columns = ["call", "script", "command", "snakemake"]
    shown = pd.DataFrame.from_dict(table, "index").reindex(index=list(table), columns=columns)
    print(shown.to_string(float_format="{:.3g}".format, na_rep=""), end="\n\n", flush=True)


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
    parts = {"model": model_cases} | {name: partial(study_cases, *n) for name, n in SIZES.items()}
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--families", action="store_true", help=families.__doc__)
    options = parser.parse_args()
    if options.families:
        return families()
    ignore_doubts()
    for part in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            race(parts[part](), options.rounds)


if __name__ == "__main__":
    main()
