"""Estimated against true errors."""

from pathlib import Path

import pandas as pd
from matplotlib.lines import Line2D

from wavecast.report.figures.style import (
    looks,
    panel_grid,
    plain_log_ticks,
    positive_limits,
    saved_figure,
)
from wavecast.report.labels import labelled, ordered_sets, set_label

# Of a model in a panel. More would only hide the others, and swell the PDF.
MOST_POINTS = 300


def plot_estimates(sample_errors: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    """A panel for each test set and a point for each sample, on one scale.

    Args:
        sample_errors: As `errors.mean_errors` takes them, with `error_estimate`.
        stem: The path less its suffix; .png and .pdf are added.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    errors = labelled(sample_errors)
    look_of = looks(errors)
    test_sets = ordered_sets(errors["test_set"].unique())
    shown = errors.sample(frac=1, random_state=0).groupby(["test_set", "label"]).head(MOST_POINTS)
    limits = positive_limits(shown[["rel_l2", "error_estimate"]].to_numpy().ravel())
    rows, columns = panel_grid(len(test_sets))
    size = max(6, 0.3 + 2.4 * columns), 0.5 + 2.5 * rows
    title = "Each sample's estimated error against its true relative L² error"
    with saved_figure(stem, size, title=title, note=note) as figure:
        for index, test_set in enumerate(test_sets):
            axes = figure.add_subplot(rows, columns, index + 1, xscale="log", yscale="log")
            axes.set(title=set_label(test_set), xlim=limits, ylim=limits)
            for label, samples in shown[shown["test_set"] == test_set].groupby("label"):
                pairs = samples["rel_l2"], samples["error_estimate"]
                axes.plot(*pairs, ls="", ms=3, mew=0, alpha=0.7, **look_of[str(label)])
            axes.plot(limits, limits, color="black", lw=0.7)
            axes.set_xlabel("True error" if index + columns >= len(test_sets) else "")
            axes.set_ylabel("" if index % columns else "Estimate")
            for axis in (axes.xaxis, axes.yaxis):
                plain_log_ticks(axis, most=5)
            axes.grid()
        key = [Line2D([], [], ls="", **look) for look in look_of.values()]
        key.append(Line2D([], [], color="black", lw=0.7))
        figure.legend(key, [*look_of, "Estimate = error"], loc="outside lower center", ncols=4)
