"""An experiment's summary table, cut down to what a reader wants first."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wavecast.report.labels import SPLIT_LABELS, set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import ABSENT, error_text

# Above this error a model has learned too little for its rank to mean anything.
LEARNED = 0.75


class Headline(NamedTuple):
    finding: str
    table: TextTable
    # On a logarithmic axis from 0 to 1: each row's in-distribution errors, and the labelled ticks.
    marks: list[dict[str, float]]
    ticks: dict[str, float]


def headline(summary: pd.DataFrame, note: str) -> Headline:
    """A row a model, from `tables.summary_values`."""
    summary = summary.astype({"label": str})
    labels = list(summary["label"].unique())
    means = {name: _means(summary, sets).loc[labels] for name, sets in _groups(summary).items()}
    columns = {
        name: ["ours", "paper"] if values["paper"].notna().any() else ["ours"]
        for name, values in means.items()
    }
    rows = [
        [label, *(_cell(means[name].loc[label], c) for name in means for c in columns[name])]
        for label in labels
    ]
    table = TextTable("", note, "Model", [*columns.items()], rows, [])
    name, held_out = next(iter(means.items()))
    return Headline(_finding(name, held_out), table, *_positions(held_out))


def _groups(summary: pd.DataFrame) -> dict[str, list[str]]:
    """The paper's families are averaged apart from ours, so that like stands beside like."""
    sets = list(summary["test_set"].unique())
    splits = [name for name in sets if name in SPLIT_LABELS]
    published = set(summary.dropna(subset="published")["test_set"])
    theirs = [name for name in sets if name not in splits and name in published]
    others = [name for name in sets if name not in splits + theirs]
    groups = {
        "": splits[-1:],
        f"Mean of {len(theirs)} of the paper's families": theirs,
        f"Mean of {len(others)} {'other ' * bool(theirs)}test sets": others,
    }
    return {
        set_label(names[0]) if len(names) == 1 else heading: names
        for heading, names in groups.items()
        if names
    }


def _means(summary: pd.DataFrame, sets: list[str]) -> pd.DataFrame:
    chosen = summary[summary["test_set"].isin(sets)].groupby("label")[["rel_l2", "published"]]
    return chosen.mean(skipna=False).set_axis(["ours", "paper"], axis=1)


def _cell(errors: pd.Series, column: str) -> str:
    return ABSENT if column == "paper" and pd.isna(errors[column]) else error_text(errors[column])


def _finding(test_set: str, errors: pd.DataFrame) -> str:
    scored = errors[np.isfinite(errors["ours"])].sort_values("ours", kind="stable")
    if scored.empty:
        return f"{test_set}: no model has a finite error."

    def result(rows: pd.DataFrame) -> str:
        ours, paper = rows.iloc[0]
        beside = f" (paper: {error_text(paper)})" if pd.notna(paper) else ""
        return f"{rows.index[0]} at {error_text(ours)}{beside}"

    if len(errors) == 1:
        return f"{test_set}: one model was scored, {result(scored)}."
    if scored["ours"].iloc[0] > LEARNED:
        return f"{test_set}: no model errs by under {LEARNED:g}, so none is ranked."
    finding = f"{test_set}: the most accurate model is {result(scored)}."
    compared = scored[scored["ours"] <= LEARNED].dropna(subset="paper")
    if len(compared) and compared.index[0] != scored.index[0]:
        finding += f" Of those with a published error, it is {result(compared)}."
    return finding


def _positions(errors: pd.DataFrame) -> tuple[list[dict[str, float]], dict[str, float]]:
    decades = np.log10(errors.where(np.isfinite(errors) & (errors > 0)))
    low, high = (-1, 0)
    if decades.notna().any(axis=None):
        low = int(np.floor(decades.min(axis=None)))
        high = max(low + 1, int(np.ceil(decades.max(axis=None))))
    marks = [row.dropna().to_dict() for _, row in ((decades - low) / (high - low)).iterrows()]
    powers = range(low, high + 1, 1 + (high - low) // 6)
    return marks, {f"{10.0**power:g}": (power - low) / (high - low) for power in powers}
