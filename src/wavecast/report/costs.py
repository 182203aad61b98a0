"""What a model costs, against the solver set to the same error."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from wavecast.report.labels import entries, labelled

MODEL_COLUMNS = ["model", "variant"]
# A model is worth having if it takes at most this share of the solver's time.
TARGET_SHARE = 0.5
CAVEAT = "Repaying counts time alone: it does not say that the error is small enough to use."


def cost_of_models(
    errors: pd.DataFrame, timings: pd.DataFrame, training: pd.DataFrame
) -> pd.DataFrame:
    """A row for each model and group of test sets. All times are seconds on one core.

    Args:
        errors: From `errors.mean_errors`, with each test set's `group`.
        timings: As the rule `timing` writes them.
        training: A row a run: `model`, `variant`, `samples_used` and `training_seconds`.

    Returns:
        `rel_l2` is the mean over the group's test sets and runs, `seconds` the time of a sample,
        and `solver_seconds` the solver's at that error. `repaid_after` counts the predictions
        whose savings equal `data_seconds` plus `training_seconds`. It is infinite if they never do.
    """
    timed = dict(list(timings.groupby("contender")))
    keys = ["group", *MODEL_COLUMNS]
    scores = errors.groupby(keys)["rel_l2"].mean(skipna=False).reset_index()
    trained = training.groupby(MODEL_COLUMNS).mean(skipna=False).reset_index()
    costs = timed["model"][[*keys, "samples", "seconds"]].merge(scores, on=keys)
    costs["solver_seconds"] = [
        solver_seconds(timed["solver"][timed["solver"]["group"] == group], error)
        for group, error in zip(costs["group"], costs["rel_l2"], strict=True)
    ]
    costs = costs.merge(trained, on=MODEL_COLUMNS)
    costs["data_seconds"] = costs["samples_used"] * timed["data"]["seconds"].item()
    saving = costs["solver_seconds"] - costs["seconds"]
    outlay = costs["data_seconds"] + costs["training_seconds"]
    costs["repaid_after"] = np.ceil(outlay / saving).where(saving > 0, np.inf)
    return labelled(costs)


def frontier(solver: pd.DataFrame) -> pd.DataFrame:
    """The solver's settings that no other beats in both error and time, the most accurate first."""
    ranked = solver.sort_values(["rel_l2", "seconds"])
    return ranked[ranked["seconds"] < ranked["seconds"].cummin().shift(fill_value=np.inf)]


def solver_seconds(solver: pd.DataFrame, error: float) -> float:
    """The solver's time at an error: straight between its settings on logarithmic axes.

    Beyond them it is the nearest one's, so a poor model meets the solver's cheapest setting.
    """
    if not np.isfinite(error):
        return np.nan
    errors, seconds = frontier(solver)[["rel_l2", "seconds"]].to_numpy().T
    within = np.clip(error, errors[0], errors[-1])
    return float(np.exp(np.interp(np.log(within), np.log(errors), np.log(seconds))))


def verdicts(costs: pd.DataFrame, judged: Collection[str]) -> list[str]:
    """Whether each judged entry of the config takes at most half the solver's time."""
    return [_verdict(row) for row in costs[entries(costs).isin(judged)].to_dict("records")]


def _verdict(row: Mapping[Any, Any]) -> str:
    if not np.isfinite(row["rel_l2"]):
        return f"{row['label']} failed, so its time counts for nothing."
    share = row["seconds"] / row["solver_seconds"]
    outcome = "meets" if share <= TARGET_SHARE else "misses"
    return (
        f"{row['label']} takes {share:.2f} times as long as the solver needs for that error: "
        f"it {outcome} wavecast's aim of at most half."
    )


def repayment(predictions: float) -> str:
    """To three figures, since timings are no better."""
    if np.isnan(predictions):
        return "unknown"
    return "never" if np.isinf(predictions) else f"{float(f'{predictions:.3g}'):,.0f}"
