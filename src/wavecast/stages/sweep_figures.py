"""Draw a sweep's figures."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.models.guest_settings import is_guest
from wavecast.report.csv_files import read_csv
from wavecast.report.labels import entries
from wavecast.report.sweeps.figures.errors import plot_depths, plot_rollouts
from wavecast.report.sweeps.figures.samples import Sample, plot_samples
from wavecast.report.sweeps.figures.softplus import plot_softplus
from wavecast.report.sweeps.figures.weights import plot_weights
from wavecast.report.sweeps.scope import Scope
from wavecast.report.sweeps.values import sweep_values
from wavecast.report.sweeps.weights import kernel_distribution
from wavecast.stages.selections import read_run_errors, read_trials


def run(
    settings: dict[str, Any],
    *,
    errors: list[Path],
    rollouts: list[Path],
    rates: list[Path],
    examples: list[Path],
    files: list[Path],
    weights: list[Path],
) -> None:
    """`rates`, `examples` and `weights` are the first seed's. The last follow `trials`."""
    scope = Scope(**settings["scope"])
    stems = dict(zip(settings["figures"], files[::2], strict=True))
    stems = {figure: file.with_suffix("") for figure, file in stems.items()}
    chosen = read_trials(rates, scope).query("chosen").assign(entry=entries)
    if stem := stems.get("depth"):
        plot_depths(sweep_values(read_run_errors(errors), scope), scope, stem)
    if stem := stems.get("rollout"):
        plot_rollouts(pd.concat(map(read_csv, rollouts)), scope, stem)
    if stem := stems.get("samples"):
        pairs = zip(scope.datasets, examples, strict=True)
        plot_samples([_first_sample(*pair, chosen) for pair in pairs], scope, stem)
    if stem := stems.get("weights"):
        file_of = dict(zip(map(tuple, settings["trials"]), weights, strict=True))
        found = {
            (trial["dataset"], trial["label"], trial["depth"]): kernel_distribution(
                file_of[trial["dataset"], trial["entry"], trial["depth"], trial["learning_rate"]]
            )
            for trial in chosen.to_dict("records")
            if not is_guest(trial["model"])
        }
        plot_weights(found, scope, stem)
    if stem := stems.get("softplus"):
        plot_softplus(stem)


def _first_sample(dataset: str, file: Path, chosen: pd.DataFrame) -> Sample:
    """Each model at its depth of least validation loss."""
    own = chosen[chosen["dataset"] == dataset].sort_values("validation_loss", kind="stable")
    best = own.drop_duplicates("label")[["label", "entry", "depth"]].to_numpy()
    with np.load(file) as arrays:
        axes = [n for n in arrays if n not in ("field", "target", "frames") and "/" not in n]
        return Sample(
            dataset,
            {name: arrays[name] for name in axes},
            arrays["frames"][:2].tolist(),
            arrays["field"][0],
            arrays["target"][0],
            {
                label: (depth, arrays[f"prediction/{entry}/{depth}"][0])
                for label, entry, depth in best
            },
        )
