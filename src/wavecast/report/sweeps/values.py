"""A sweep's errors, averaged over its random splits, with the published ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wavecast.report.labels import entries
from wavecast.report.sweeps.published import published_values
from wavecast.report.sweeps.scope import Scope

CASE = ["dataset", "test_set", "metric", "depth"]  # the models are compared within each
PUBLISHED = ["published", "published_std", "printed"]


def sweep_values(
    errors: pd.DataFrame,
    scope: Scope,
    splits: Sequence[str] = ("test",),
    metrics: Sequence[str] = ("rel_l2",),
) -> pd.DataFrame:
    """A row for each case and model, from the rows of errors.csv.

    `failed` counts the runs without a finite relative error, and `diverged` those of them without
    weights. One such run leaves no mean.
    """
    runs = scope.own(errors[errors["test_set"].isin(splits)])
    # Where every run diverged, no other metric was written.
    runs = runs.reindex(columns=runs.columns.union(metrics))
    runs["failed"], runs["diverged"] = ~np.isfinite(runs["rel_l2"]), runs["status"] == "diverged"
    runs["test_set"] = pd.Categorical(runs["test_set"], splits, ordered=True)
    scores = pd.concat(
        runs.assign(metric=metric, value=runs[metric].mask(runs["failed"])) for metric in metrics
    )
    scores["metric"] = pd.Categorical(scores["metric"], metrics, ordered=True)
    cells = scores.groupby([*CASE, "label", "model", "variant"])
    columns = {
        "runs": cells.size(),
        "failed": cells["failed"].sum(),
        "diverged": cells["diverged"].sum(),
        "mean": cells["value"].mean(skipna=False),
        "std": cells["value"].std(skipna=False),
    }
    values = pd.DataFrame(columns).reset_index()
    values["best"] = is_least(values, "mean")
    return values.join(_published(values, scope))


def is_least(values: pd.DataFrame, column: str) -> pd.Series:
    """Whether a model has the least finite value of its case, and has a rival there."""
    cases = values.groupby(CASE)[column]
    least = values[column] == cases.transform("min")
    return least & np.isfinite(values[column]) & (cases.transform("size") > 1)


def _published(values: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    known = {value[:5]: value[5:] for value in published_values(scope.table or 0)}
    rows = []
    for entry, (dataset, split, metric, depth) in zip(
        entries(values), values[CASE].to_numpy(), strict=True
    ):
        key = scope.paper_datasets.get(dataset), scope.paper_models.get(entry), depth, split, metric
        # The highest band ends where the grid does.
        is_alike = metric != "frmse_high" or dataset not in scope.other_grids
        rows.append(known[key] if is_alike and key in known else [np.nan] * len(PUBLISHED))
    return pd.DataFrame(rows, columns=PUBLISHED, dtype=float)
