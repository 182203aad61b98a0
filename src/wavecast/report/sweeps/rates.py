"""The learning rates that a sweep tried, and those that validation chose."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from wavecast.report.labels import counted
from wavecast.report.markup import TextTable
from wavecast.report.sweeps.scope import Scope
from wavecast.report.table_files import ABSENT, error_text, write_table

SETUP = ["dataset", "label", "depth"]
COLUMNS = [
    *("dataset", "model", "variant", "label", "depth", "seed", "learning_rate"),
    *("ended", "epochs", "kept_epoch", "validation_loss", "chosen", "edge"),
]


def sweep_trials(outcomes: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    """The sweep's rows of learning_rates.csv. `edge` names a chosen rate that ends its grid."""
    trials = scope.own(outcomes)
    rate, grid = trials["learning_rate"], trials.groupby(SETUP)["learning_rate"]
    has_choice = trials["chosen"] & (grid.transform("nunique") > 1)
    at_ends = [has_choice & (rate == grid.transform(end)) for end in ("min", "max")]
    trials["edge"] = np.select(at_ends, ["lowest", "highest"], "")
    return trials.astype({"kept_epoch": "Int64"})[COLUMNS]


def write_rate_table(trials: pd.DataFrame, scope: Scope, stem: str | Path) -> None:
    """A row for each data set, model and depth. The CSV has one for each of `sweep_trials`."""
    rates, rows = sorted(trials["learning_rate"].unique()), []
    several = len(scope.datasets) > 1
    for (dataset, label, depth), own in trials.groupby(SETUP):
        losses = {rate: _loss(tried) for rate, tried in own.groupby("learning_rate")}
        chosen = own[own["chosen"]].sort_values("learning_rate")
        epochs = [f"{count:,}" for count in sorted(set(chosen["epochs"]))]
        rows.append(
            [
                f"{dataset}, " * several + f"{label}, depth {depth}",
                *(losses.get(rate, ABSENT) for rate in rates),
                _tally((f"{rate:g}" for rate in chosen["learning_rate"]), scope),
                _tally(filter(None, chosen["edge"]), scope),
                " to ".join(dict.fromkeys(epochs[:1] + epochs[-1:])) or ABSENT,
                _tally(chosen["ended"], scope),
            ]
        )
    groups = [("Validation loss", [f"{rate:g}" for rate in rates])]
    groups += [(heading, [""]) for heading in ("Chosen", "At an edge", "Epochs", "Ended")]
    corner = "Data set, model, depth" if several else "Model, depth"
    table = TextTable(_caption(trials, scope), scope.note, corner, groups, rows, [])
    write_table(trials, table, stem)


def _loss(tried: pd.DataFrame) -> str:
    if not np.isfinite(tried["validation_loss"]).all():
        return "diverged"
    return error_text(tried["validation_loss"].mean()) + "†" * any(tried["ended"] == "diverged")


def _tally(texts: Iterable[str], scope: Scope) -> str:
    several = len(scope.seeds) > 1
    return ", ".join(text + f" ×{n}" * several for text, n in Counter(texts).items()) or ABSENT


def _caption(trials: pd.DataFrame, scope: Scope) -> str:
    caption = (
        f"Validation loss at each learning rate, over {counted(len(scope.seeds), 'random split')}, "
        "then the rate that each split chose and how long that trial trained. "
        f"Choices at an edge of their grid: {(trials['edge'] != '').sum()} of "
        f"{trials['chosen'].sum()}."
    )
    if any((trials["ended"] == "diverged") & np.isfinite(trials["validation_loss"])):
        caption += " † marks a trial that diverged, but kept the weights of an earlier epoch."
    return caption
