"""Error against time a sample, for the models and the solver."""

import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from wavecast.report.costs import CAVEAT, TARGET_SHARE, frontier, repayment, verdicts
from wavecast.report.figures.style import (
    LINE_INCHES,
    looks,
    plain_log_ticks,
    positive_limits,
    saved_figure,
)
from wavecast.report.labels import set_label

PANEL_WIDTH, PANEL_CHARACTERS = 5.2, 66


def plot_costs(
    costs: pd.DataFrame,
    solver: pd.DataFrame,
    stem: str | Path,
    *,
    judged: Collection[str],
    note: str,
) -> None:
    """A panel for each group of test sets, whose key says when each model repays its outlay.

    Args:
        costs: From `costs.cost_of_models`.
        solver: A row for each group and `tolerance`, with `samples`, `seconds` and `rel_l2`.
        stem: The path less its suffix; .png and .pdf are added.
        judged: The config's entries of which to say whether they take half the solver's time.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    look_of = looks(costs, ls="", ms=7.5, mec="black", mew=0.5)
    groups = costs.groupby("group", sort=False)
    times = pd.concat([costs["seconds"], solver["seconds"], TARGET_SHARE * solver["seconds"]])
    scales = {
        "xlim": positive_limits(1000 * times, margin=1.5),
        "ylim": positive_limits([*costs["rel_l2"], *solver["rel_l2"]], margin=1.6),
    }
    size = max(6, PANEL_WIDTH * len(groups)), 5.3 + 1.1 * LINE_INCHES * len(look_of)
    title = "Error against time a sample, and when a model repays its data and training"
    with saved_figure(stem, size, title=title, note=f"{CAVEAT} {note}".strip()) as figure:
        for index, (group, models) in enumerate(groups):
            axes = figure.add_subplot(1, len(groups), index + 1, xscale="log", yscale="log")
            axes.set(xlabel="Time a sample on one core (ms)", **scales)
            axes.set_ylabel("" if index else "Mean relative L² error")
            lines = [set_label(str(group))]
            for verdict in verdicts(models, judged):
                lines += textwrap.wrap(verdict, PANEL_CHARACTERS)
            axes.set_title("\n".join(lines), loc="left")
            _draw_solver(axes, solver[solver["group"] == group], scales["ylim"][1])
            names = ["Solver at its best; dots are tolerances", "Half the solver's time"]
            for model in models.sort_values("label").to_dict("records"):
                axes.plot(1000 * model["seconds"], model["rel_l2"], **look_of[model["label"]])
                names.append(f"{model['label']}: {_fate(model)}")
            axes.legend(axes.lines, names, loc="upper left", bbox_to_anchor=(0, -0.13))
            for axis in (axes.xaxis, axes.yaxis):
                plain_log_ticks(axis, most=9)
            axes.grid()


def _draw_solver(axes: Axes, solver: pd.DataFrame, top: float) -> None:
    """Its line runs straight up from its cheapest setting: a poorer answer costs it no less."""
    errors, seconds = frontier(solver)[["rel_l2", "seconds"]].to_numpy().T
    errors, times = np.r_[errors, top], 1000 * np.r_[seconds, seconds[-1]]
    axes.plot(times, errors, color="black", lw=1, marker=".", markevery=slice(-1))
    axes.plot(TARGET_SHARE * times, errors, color="black", lw=0.8, ls="--")
    axes.scatter(1000 * solver["seconds"], solver["rel_l2"], s=9, color="black")
    for row in solver.to_dict("records"):
        point = 1000 * row["seconds"], row["rel_l2"]
        axes.annotate(f"{row['tolerance']:g}", point, (5, 1), textcoords="offset points", size=7.5)


def _fate(model: dict[Any, Any]) -> str:
    if not np.isfinite(model["rel_l2"]):
        return "failed"
    if np.isinf(model["repaid_after"]):
        return "never repays, being no faster"
    return f"repays after {repayment(model['repaid_after'])} predictions"
