"""Tables of errors with the published values beside ours, as CSV, Markdown and LaTeX.

Both writers take the errors of one data set, from `errors.mean_errors`, and these arguments:

    stem: The path less its suffix; .csv, .md and .tex are added.
    compare, activations: What has a counterpart in the paper; see `comparison.Comparison`.
    note: A sentence shown in all three formats, such as how the run was reduced.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from wavecast.report.comparison import Comparison
from wavecast.report.labels import counted, labelled, ordered_sets, set_label
from wavecast.report.markup import TextTable
from wavecast.report.published import CREDIT
from wavecast.report.table_files import ABSENT, error_text, write_table


def write_set_table(
    errors: pd.DataFrame,
    test_set: str,
    stem: str | Path,
    *,
    compare: Collection[str],
    note: str,
    activations: Mapping[str, str] | None = None,
) -> None:
    """One test set, laid out as Tables 3, 4, 6–11 and 13–16: a row a run, a column a model."""
    if test_set not in (known := ordered_sets(errors["test_set"])):
        raise ValueError(f"No model was evaluated on {test_set!r}. The errors cover {known}.")
    errors = labelled(errors[errors["test_set"] == test_set])
    paper = Comparison(errors, compare, activations)
    runs = _runs_beside_published(errors, paper)
    means = _means(runs)
    caption = f"Mean relative L² error: {set_label(test_set)}, {_sample_count(runs)}."
    if tables := " and ".join(paper.table_names(test_set)):
        caption += f" Paper: {tables} of {CREDIT}; its seeds are not ours."

    groups = _groups(runs)
    rows = [[str(run), *_cells(cells, groups)] for run, cells in runs.groupby("run")]
    summary = [["Mean", *_cells(means, groups)]]
    write_table(runs, TextTable(caption, note, "Run", [*groups.items()], rows, summary), stem)


def write_ood_table(
    errors: pd.DataFrame,
    stem: str | Path,
    *,
    compare: Collection[str],
    note: str,
    activations: Mapping[str, str] | None = None,
) -> None:
    """The summary: a row a test set, a column a model, each error a mean over the runs."""
    means = summary_values(errors, compare=compare, activations=activations)
    caption = (
        "Mean relative L² error in and out of distribution, without retraining, over "
        f"{_span(means['runs'], 'run')} of each model and {_sample_count(means)} a test set."
    )
    if means["published"].notna().any():
        caption += f" Paper: the mean of the runs in {CREDIT}."

    groups = _groups(means)
    rows = [
        [set_label(test_set), *_cells(cells, groups)]
        for test_set, cells in means.groupby("test_set", sort=False)
    ]
    write_table(means, TextTable(caption, note, "Test set", [*groups.items()], rows, []), stem)


def summary_values(
    errors: pd.DataFrame, *, compare: Collection[str], activations: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The rows of the summary's CSV file."""
    errors = labelled(errors)
    return _means(_runs_beside_published(errors, Comparison(errors, compare, activations)))


def _runs_beside_published(errors: pd.DataFrame, paper: Comparison) -> pd.DataFrame:
    """Number each model's runs by seed, and pair ours with the paper's of the same number."""
    errors = errors.sort_values("seed")
    parts = []
    for test_set in ordered_sets(errors["test_set"]):
        for label, ours in errors[errors["test_set"] == test_set].groupby("label"):
            model = ours["model"].iloc[0]
            theirs = paper.errors(test_set, str(label))
            part = ours[["seed", "samples", "rel_l2"]].reset_index(drop=True)
            part = part.join(pd.Series(theirs, name="published", dtype=float), how="outer")
            parts.append(
                part.assign(test_set=test_set, model=model, label=label, run=part.index + 1)
            )
    runs = pd.concat(parts, ignore_index=True)
    runs = runs.astype({"label": errors["label"].dtype, "seed": "Int64", "samples": "Int64"})
    return runs[["test_set", "model", "label", "run", "seed", "samples", "rel_l2", "published"]]


def _means(runs: pd.DataFrame) -> pd.DataFrame:
    """Means and standard deviations over runs. One failed run of ours spoils its model's mean."""
    keys = ["test_set", "model", "label"]
    ours = runs.dropna(subset="samples").groupby(keys, sort=False)
    theirs = runs.groupby(keys, sort=False)["published"]
    columns = {
        "runs": ours.size(),
        "samples": ours["samples"].max(),
        "rel_l2": ours["rel_l2"].mean(skipna=False),
        "rel_l2_std": ours["rel_l2"].std(skipna=False),
        "published": theirs.mean().round(6),
        "published_std": theirs.std().round(6),
    }
    return pd.DataFrame(columns).reset_index()


def _groups(values: pd.DataFrame) -> dict[str, list[str]]:
    """Each model's columns: the paper's is left out where it would be empty."""
    return {
        str(label): ["ours", "paper"] if count else ["ours"]
        for label, count in values.groupby("label")["published"].count().items()
    }


def _cells(values: pd.DataFrame, groups: dict[str, list[str]]) -> list[str]:
    texts = {}
    for value in values.to_dict("records"):
        if pd.notna(value["samples"]):
            texts[value["label"], "ours"] = error_text(value["rel_l2"])
        if pd.notna(value["published"]):
            texts[value["label"], "paper"] = error_text(value["published"])
    return [texts.get((label, column), ABSENT) for label in groups for column in groups[label]]


def _sample_count(values: pd.DataFrame) -> str:
    return _span(values["samples"], "sample")


def _span(counts: pd.Series, noun: str) -> str:
    most = int(counts.max())
    fewest = counts[counts > 0].min() if most else 0
    return counted(most, noun) if fewest == most else f"{fewest:,} to {counted(most, noun)}"
