"""Tabulate and draw error against time, and when each model repays its data and training."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.cost_table import write_cost_table
from wavecast.report.costs import cost_of_models
from wavecast.report.csv_files import read_csv
from wavecast.report.errors import mean_errors
from wavecast.report.figures.costs import plot_costs
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any],
    *,
    timings: Path,
    samples: list[Path],
    histories: list[Path],
    tables: list[Path],
    figures: list[Path],
) -> None:
    errors = mean_errors(read_sample_errors(samples, settings["models"]))
    training = pd.DataFrame(
        _outlay(pd.read_csv(file), **about)
        for file, about in zip(histories, settings["runs"], strict=True)
    )
    times = read_csv(timings)
    costs = cost_of_models(
        errors.assign(group=errors["test_set"].map(settings["groups"])), times, training
    )
    solver = times[times["contender"] == "solver"]
    about = {"judged": settings["judged"], "note": settings["note"]}
    write_cost_table(costs, solver, tables[0].with_suffix(""), **about)
    plot_costs(costs, solver, figures[0].with_suffix(""), **about)


def _outlay(history: pd.DataFrame, samples: dict[str, int], **columns: str) -> dict[str, Any]:
    """An untrained model used no samples, and the mean field no validation samples."""
    used = 0 if history.empty else samples["train"]
    used += samples["validation"] if history["validation_loss"].notna().any() else 0
    seconds = float(history["core_seconds"].sum(skipna=False))
    return columns | {"samples_used": used, "training_seconds": seconds}
