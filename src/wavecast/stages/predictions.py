"""Predict each model's best, median and worst samples again, for the page's browser.

The evaluations keep every sample's error but not its wavefield, so their memory stays bounded.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavecast.acquisition import receiver_positions
from wavecast.datasets.reading import Store
from wavecast.evaluation import evaluate
from wavecast.files import atomic_path
from wavecast.report.labels import entries, labelled, ordered_sets, set_label
from wavecast.report.page.browser import Browser, Case, Scored, View, ranked_samples
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any],
    *,
    datasets: list[Path],
    samples: list[Path],
    weights: list[Path],
    shown: Path,
    device: str,
) -> None:
    """Each list runs through the experiments in turn: by test set, or for `weights` by model."""
    browser, test_sets, runs = Browser(), zip(datasets, samples, strict=True), iter(weights)
    for experiment in settings["experiments"]:
        files = dict(zip(experiment["test_sets"], test_sets, strict=False))
        stores = {name: Store(files[name][0]) for name in ordered_sets(files)}
        errors = read_sample_errors([file for _, file in files.values()], experiment["models"])
        survey = next(iter(stores.values())).settings["solve"]["survey"]
        line = receiver_positions(survey).tolist() if survey.get("receivers") else []
        view = View(survey["extent"], survey["sources"], line)
        run_of = dict(zip(experiment["models"], runs, strict=False))
        browser.add(
            experiment["name"],
            view,
            _scored(labelled(errors), stores, run_of, view, device),
            f"seed {experiment['seed']}" + ", first source" * (len(view.sources) > 1 and not line),
            experiment["note"],
        )
    with atomic_path(shown) as temporary:
        temporary.write_text(json.dumps(browser.data(), allow_nan=False))


def _scored(
    errors: pd.DataFrame,
    stores: dict[str, Store],
    run_of: dict[str, Path],
    view: View,
    device: str,
) -> dict[str, dict[str, Scored]]:
    @cache  # models often share a sample
    def stored(test_set: str, sample: int, variable: str) -> NDArray[Any]:
        return stores[test_set][variable][sample]

    sets: dict[str, dict[str, Scored]] = {set_label(name): {} for name in stores}
    for label, rows in errors.groupby("label"):
        by_set = {name: own.set_index("sample")["rel_l2"] for name, own in rows.groupby("test_set")}
        picks = [
            (name, rank, sample)
            for name in stores
            for rank, sample in ranked_samples(by_set[name]).items()
        ]
        data = {
            variable: np.stack([stored(name, sample, variable) for name, _, sample in picks])
            for variable in ("speed", "pressure")
        }
        run = run_of[entries(rows).iloc[0]]
        predictions = evaluate(run, data, keep=len(picks), device=device).predictions
        references = data["pressure"] if np.iscomplexobj(predictions) else data["pressure"].real
        for name in stores:
            sets[set_label(name)][str(label)] = Scored(by_set[name].mean(skipna=False), {})
        for row, (name, rank, sample) in enumerate(picks):
            fields = (view.of(pressure[row]).copy() for pressure in (references, predictions))
            case = Case(sample, by_set[name][sample], stored(name, sample, "speed"), *fields)
            sets[set_label(name)][str(label)].cases[rank] = case
    return sets
