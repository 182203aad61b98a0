"""Errors against depth, and along a rollout."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from wavecast.report.figures.style import (
    looks,
    panel_grid,
    plain_log_ticks,
    positive_limits,
    saved_figure,
)
from wavecast.report.sweeps.scope import Scope

THEIRS: dict[str, Any] = {"ls": "--", "lw": 1, "mfc": "white"}
FAILED: dict[str, Any] = {"marker": "x", "ls": "", "mew": 1.5, "clip_on": False}
FAILED_LABEL = "Diverged or failed"
LEGEND_COLUMNS = 3


def plot_depths(values: pd.DataFrame, scope: Scope, stem: str | Path) -> None:
    """A panel a data set. `values` is from `sweep_values`, for one split and metric."""
    look_of, panels = looks(scope.labels(), ms=4.5), len(scope.datasets)
    others = {}
    if values["published"].notna().any():
        others[f"Paper, Table {scope.table}"] = THEIRS | {"marker": "o", "ms": 4.5}
    if values["failed"].any():
        others[FAILED_LABEL] = FAILED
    title, size = "Test error against depth", _size(panels, len(look_of) + len(others))
    with saved_figure(stem, size, title=title, note=scope.note) as figure:
        for index, (dataset, own) in enumerate(values.groupby("dataset")):
            axes = _panel(figure, index, panels, str(dataset), "Layers")
            axes.set(xscale="log", xlim=positive_limits(scope.depths, 1.25))
            axes.set_xticks(scope.depths, map(str, scope.depths))
            axes.set_xticks([], minor=True)
            for label, line in own.groupby("label"):
                look = look_of[str(label)]
                _curve(axes, line["depth"], line, look)
                if len(known := line.dropna(subset="published")):
                    axes.plot(known["depth"], known["published"], **look | THEIRS, zorder=1.9)
            _error_axis(axes, own["mean"], own["mean"] + own["std"], own["published"])
        _legend(figure, look_of, others)


def plot_rollouts(rollouts: pd.DataFrame, scope: Scope, stem: str | Path) -> None:
    """A panel for each data set and depth, from the rows of rollouts.csv."""
    rollouts = scope.own(rollouts).astype({"step": int, "rel_l2": float})
    look_of = looks(scope.labels(), ms=4.5)
    cases = [(dataset, depth) for dataset in scope.datasets for depth in scope.depths]
    title = "Test error of a model that is fed its own answers"
    size = _size(len(cases), len(look_of) + 1)
    others: dict[str, dict[str, Any]] = {}
    with saved_figure(stem, size, title=title, note=scope.note) as figure:
        for index, (dataset, depth) in enumerate(cases):
            axes = _panel(figure, index, len(cases), f"{dataset}, depth {depth}", "Steps")
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
            own = rollouts[(rollouts["dataset"] == dataset) & (rollouts["depth"] == depth)]
            steps, shown = sorted(own["step"].unique()), [pd.Series([np.nan])]
            for label, look in look_of.items() if steps else ():
                # A split that diverged has no rows, and must leave no mean.
                table = own[own["label"] == label].pivot(
                    index="step", columns="seed", values="rel_l2"
                )
                table = table.reindex(index=steps, columns=scope.seeds).replace(np.inf, np.nan)
                line = pd.DataFrame(
                    {"mean": table.mean(axis=1, skipna=False), "std": table.std(axis=1)}
                )
                _curve(axes, line.index, line, look)
                shown += [line["mean"], line["mean"] + line["std"]]
                others |= {FAILED_LABEL: FAILED} if line["mean"].isna().any() else {}
            if not steps:
                reason = "No rollout: the data have\none step, or all diverged"
                axes.text(0.5, 0.5, reason, ha="center", transform=axes.transAxes)
            _error_axis(axes, *shown)
        _legend(figure, look_of, others)


def _size(panels: int, keys: int) -> tuple[float, float]:
    rows, columns = panel_grid(panels)
    return max(6.5, 0.3 + 3 * columns), 0.5 + 2.7 * rows + 0.2 * -(-keys // LEGEND_COLUMNS)


def _panel(figure: Figure, index: int, panels: int, title: str, across: str) -> Axes:
    rows, columns = panel_grid(panels)
    axes = figure.add_subplot(rows, columns, index + 1, yscale="log", title=title, xlabel=across)
    axes.set_ylabel("" if index % columns else "Relative L² error")
    axes.grid()
    return axes


def _curve(axes: Axes, x: Any, line: pd.DataFrame, look: dict[str, Any]) -> None:
    """Where there is no mean, a cross stands at the top, each model's at its own height."""
    axes.errorbar(x, line["mean"], line["std"].fillna(0), elinewidth=0.8, **look)
    if len(failed := np.asarray(x)[line["mean"].isna().to_numpy()]):
        heights = np.full(len(failed), 0.97 - 0.05 * _crosses(axes))
        axes.plot(failed, heights, transform=axes.get_xaxis_transform(), **look | FAILED)


def _crosses(axes: Axes) -> int:
    """The models that have any."""
    return sum(line.get_marker() == FAILED["marker"] for line in axes.lines)


def _error_axis(axes: Axes, *shown: pd.Series) -> None:
    """With room at the top for the crosses."""
    low, high = positive_limits(np.concatenate(shown))
    axes.set_ylim(low, high * (high / low) ** (0.06 * _crosses(axes)))
    plain_log_ticks(axes.yaxis)


def _legend(
    figure: Figure, look_of: dict[str, dict[str, Any]], others: dict[str, dict[str, Any]]
) -> None:
    key = look_of | {name: look | {"color": "0.3"} for name, look in others.items()}
    lines = [Line2D([], [], **look) for look in key.values()]
    figure.legend(lines, list(key), loc="outside lower center", ncols=LEGEND_COLUMNS)
