"""What `selection` and `trial` would write for a config, made up without training."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from wavecast.planning.checks import checked_config
from wavecast.planning.sweep_reports import SweepReport
from wavecast.planning.sweeps import Setup, SweepPlan
from wavecast.report.csv_files import read_csv
from wavecast.report.markup import from_markdown
from wavecast.stages import sweep_figures, sweep_tables

SMALL = """
study: made_up
run_sweeps: [mine, bregman_table_7]
sweeps:
  mine: {datasets: [burgers_1d_nu1e-3], models: [fno_plain, bfno], depths: [4, 16], published: 3}
  bregman_table_7: {datasets: [burgers_1d_nu1e-3], models: [bfno, bfno-relu], depths: [4, 8]}
field_datasets:
  burgers_1d_nu1e-3: &few {samples: {train: 6, validation: 2, test: 2}}
  burgers_1d_steps: *few
  darcy_2d: {<<: *few, settings: {points: 16}}
protocol: {seeds: [1, 2], learning_rates: [1.0e-4, 1.0e-3, 1.0e-2]}
"""


def usual_error(trial):
    """BFNO gains from depth and the others lose. Each seed adds 0.01."""
    return (0.4 / trial.depth if trial.model == "bfno" else 0.02 * trial.depth) + trial.seed / 100


@dataclass
class Results:
    """`error(trial)` is the test error, or None if it diverges. The seed picks the rate."""

    plan: SweepPlan
    folder: Path
    error: object = usual_error

    def write(self):
        for fields in self.plan.datasets:
            for seed in self.plan.seeds:
                self._selection(fields, seed)
        return self

    def files(self, name, datasets, seeds=None):
        folders = [f"{d}/seed_{seed}" for d in datasets for seed in seeds or self.plan.seeds]
        return [self.folder / "evaluations" / folder / name for folder in folders]

    def weights(self, trial):
        folder = "runs/{}/{}/depth_{}/rate_{}/seed_{}".format(*trial)
        return self.folder / folder / "model.safetensors"

    def is_chosen(self, trial):
        rates = sorted(self.plan.rates(trial.model))
        return float(trial.rate) == rates[trial.seed % len(rates)]

    def tables(self, name="mine"):
        """The errors and the learning rates, each as text and as values."""
        report, stems = SweepReport(self.plan, name), [self.folder / name, self.folder / "rates"]
        sweep_tables.run(
            report.tables(),
            errors=self.files("errors.csv", report.sweep.datasets),
            rates=self.files("learning_rates.csv", report.sweep.datasets),
            table=[stems[0].with_suffix(".csv")],
            rate_table=[stems[1].with_suffix(".csv")],
        )
        return [
            (from_markdown(stem.with_suffix(".md").read_text()), read_csv(f"{stem}.csv"))
            for stem in stems
        ]

    def draw(self, name="mine"):
        report, first = SweepReport(self.plan, name), self.plan.seeds[:1]
        datasets, figures = report.sweep.datasets, report.sweep.figures
        sweep_figures.run(
            report.figures(),
            errors=self.files("errors.csv", datasets),
            rollouts=self.files("rollouts.csv", datasets),
            rates=self.files("learning_rates.csv", datasets, first),
            examples=self.files("examples.npz", datasets, first),
            weights=list(map(self.weights, report.weighed())),
            files=[self.folder / f"{name}_{f}{end}" for f in figures for end in (".png", ".pdf")],
        )

    def _selection(self, fields, seed):
        data, outcomes, scored, rolled = self.plan.data(fields), [], [], []
        axes = {name: np.arange(size) / size for name, size in zip("xy", data.shape, strict=False)}
        phase = sum(n * 2 * np.pi * x for n, x in enumerate(np.ix_(*axes.values()), 1))
        arrays = axes | {"field": 3 * np.cos(phase)[None], "target": 2 * np.sin(phase)[None]}
        arrays["frames"] = np.array([f"u at t = {frame}" for frame in range(data.frames)])
        for trial in self.plan.trials(fields, seed):
            columns, error = self.plan.columns(trial), self.error(trial)
            chosen = self.is_chosen(trial)
            outcome = {"ended": "diverged", "epochs": 1, "kept_epoch": None}
            loss = None if error is None else error * (1.5 if chosen else 2)
            if error is not None:
                outcome = {"ended": "early", "epochs": 10 * seed, "kept_epoch": 5}
            outcome |= {"validation_loss": loss, "chosen": chosen and loss is not None}
            outcomes.append(columns | outcome)
            if seed == self.plan.seeds[0]:
                self._write_weights(trial, has_weights=chosen and error is not None)
            if not chosen:
                continue
            for split in sorted(self.plan.splits[Setup(*trial[:3])]):
                labels = columns | {"status": "diverged" if error is None else "ok"}
                table = _scores(error, split, getattr(data.entry.samples, split))
                scored.append(pd.DataFrame(labels | {"test_set": split}, table.index).join(table))
            if error is not None:
                arrays[f"prediction/{trial.model}/{trial.depth}"] = (1 + error) * arrays["target"]
                steps = range(1, data.frames) if data.frames > 2 else ()
                rolled += [columns | {"step": step, "rel_l2": step * error} for step in steps]
        folder = self.files("", [fields], [seed])[0]
        folder.mkdir(parents=True)
        pd.DataFrame(outcomes).to_csv(folder / "learning_rates.csv", index=False)
        pd.concat(scored).to_csv(folder / "errors.csv", index=False)
        rollouts = pd.DataFrame(rolled, columns=[*columns, "step", "rel_l2"])
        rollouts.to_csv(folder / "rollouts.csv", index=False)
        np.savez(folder / "examples.npz", **arrays)

    def _write_weights(self, trial, has_weights):
        rng = np.random.default_rng(trial.depth)
        draw = rng.laplace if trial.model == "bfno" else rng.normal
        self.weights(trial).parent.mkdir(parents=True)
        tensors = {"blocks.0.K": draw(size=20_000).astype("f4")} if has_weights else {}
        save_file(tensors, self.weights(trial))


def _scores(error, split, samples):
    """The samples straddle their mean, which is `error` on the test split and 1.5 times it else."""
    if error is None:
        return pd.DataFrame({"sample": [np.nan], "rel_l2": [np.nan]})
    errors = error * (1 if split == "test" else 1.5) * np.linspace(0.5, 1.5, samples)
    bands = {"frmse_low": error / 10, "frmse_mid": error / 100, "frmse_high": np.nan}
    scores = {"rel_l2": errors, "rel_max": 2 * errors, "brmse": errors / 2}
    return pd.DataFrame({"sample": range(samples), **scores, **bands})


@pytest.fixture
def small_preset():
    return SMALL


@pytest.fixture
def made_up(raw_config, tmp_path):
    """Results under the small preset, with these changes."""

    def results(*changes, diverged=lambda trial: False):
        plan = SweepPlan(checked_config(raw_config(SMALL, *changes)))

        def error(trial):
            return None if diverged(trial) else usual_error(trial)

        return Results(plan, tmp_path / "results/made_up", error).write()

    return results
