"""Tabulate a survey's errors, solving again for sources between the trained ones."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.acquisition import distances, stored_geometry
from wavecast.analysis.off_grid import mean_error, sources_between
from wavecast.datasets.reading import Store
from wavecast.prediction import SURROGATES, ignore_doubts, load
from wavecast.report.errors import mean_errors
from wavecast.report.labels import SETUP_COLUMNS
from wavecast.report.surveys import offsets_sentence, write_survey_table
from wavecast.solvers import solve
from wavecast.stages.sample_errors import read_sample_errors
from wavecast.stages.weights import require_current


def run(
    settings: dict[str, Any],
    *,
    dataset: Path,
    samples: list[Path],
    weights: list[Path],
    files: list[Path],
) -> None:
    store = Store(dataset, settings["data"])
    require_current(weights, settings["trained_with"])
    ignore_doubts()  # The true errors are measured here.
    made_with, speed = store.settings["solve"], store["speed"][: settings["samples"]]
    job = stored_geometry(made_with["survey"], speed.shape[1:])
    sources, receivers = job["sources"], job["receivers"]
    between: dict[str, Any] = job | {
        "frequency": made_with["survey"]["frequency"],
        "sources": sources_between(sources),
    }
    new = pd.DataFrame(settings["runs"]).assign(rel_new_sources=np.nan)
    new["any_source"] = new["model"].isin(SURROGATES) & (len(sources) > 1)
    if new["any_source"].any():
        truth = solve(speed, **between, **made_with["solver"])
        new.loc[new["any_source"], "rel_new_sources"] = [
            mean_error(load(file, device="cpu"), speed, truth, **between)
            for file in compress(weights, new["any_source"])
        ]

    scores, keys = read_sample_errors(samples, settings["models"]), [*SETUP_COLUMNS, "seed"]
    first = mean_errors(scores[scores["sample"] < len(speed)]).set_index(keys)["rel_l2"]
    write_survey_table(
        mean_errors(scores).join(first.rename("rel_trained_sources"), keys).merge(new, on=keys),
        files[0].with_suffix(""),
        test_set=settings["test_set"],
        solved=len(speed),
        offsets=offsets_sentence(
            store["pressure"][: len(speed)][:, :, 0], distances(sources, receivers)
        ),
        note=settings["note"],
    )
