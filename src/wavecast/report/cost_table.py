"""The table of error against time."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from wavecast.report.costs import CAVEAT, repayment, verdicts
from wavecast.report.labels import set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import ABSENT, error_text, formatted, write_table

CAPTION = (
    "Mean relative L² error, and ms a sample on one core. Solver ms: its time at the model's "
    "error, or at its cheapest setting if that is more accurate. Repaid: the number of predictions "
    "whose savings equal the outlay, which is the core-seconds of the model's data and training. "
    + CAVEAT
)


def write_cost_table(
    costs: pd.DataFrame,
    solver: pd.DataFrame,
    stem: str | Path,
    *,
    judged: Collection[str],
    note: str,
) -> None:
    """A row for each model and each of the solver's tolerances. Takes what `plot_costs` does."""
    groups = list(costs["group"].unique())
    caption = CAPTION + "".join(
        f" {set_label(group)}: {verdict}"
        for group in groups
        for verdict in verdicts(costs[costs["group"] == group], judged)
    )
    models = []
    for label, rows in costs.groupby("label"):
        outlay = (rows["data_seconds"] + rows["training_seconds"]).iloc[0]
        models.append([str(label), f"{outlay:,.1f}"])
        for row in rows.to_dict("records"):
            times = map(_milliseconds, (row["seconds"], row["solver_seconds"]))
            models[-1] += [error_text(row["rel_l2"]), *times, repayment(row["repaid_after"])]

    solver = solver.assign(label=[f"Solver to {each:g}" for each in solver["tolerance"]])
    settings = []
    for label, rows in solver.groupby("label", sort=False):
        settings.append([str(label), ABSENT])
        for row in rows.to_dict("records"):
            settings[-1] += [
                error_text(row["rel_l2"]),
                _milliseconds(row["seconds"]),
                *[ABSENT] * 2,
            ]

    headings = [(set_label(group), ["error", "ms", "solver ms", "repaid"]) for group in groups]
    table = TextTable(caption, note, "Model", [("Outlay (s)", [""]), *headings], models, settings)
    measured = ["group", "label", "tolerance", "samples", "rel_l2", "seconds"]
    values = pd.concat([costs.sort_values("label", kind="stable"), solver[measured]])
    first = ["group", "model", "variant", *measured[1:]]
    values = values.astype(dict.fromkeys(["samples", "samples_used"], "Int64"))
    write_table(values[[*first, *values.columns.drop(first)]], table, stem)


def _milliseconds(seconds: float) -> str:
    return formatted(1000 * seconds, ",.2f")
