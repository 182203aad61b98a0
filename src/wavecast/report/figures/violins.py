"""Violin plots of per-sample errors."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from wavecast.report.comparison import Comparison
from wavecast.report.figures.style import (
    colours,
    panel_grid,
    plain_log_ticks,
    positive_limits,
    saved_figure,
)
from wavecast.report.labels import labelled, ordered_sets, set_label

BINS = 120
OUR_RUNS: dict[str, Any] = {
    "marker": "o",
    "ms": 4.5,
    "c": "black",
    "ls": "",
    "mec": "w",
    "mew": 0.5,
}
PAPER_RUNS: dict[str, Any] = {"marker": "^", "ms": 5, "mec": "black", "mew": 0.6, "ls": ""}


def plot_violins(
    sample_errors: pd.DataFrame,
    stem: str | Path,
    *,
    compare: Collection[str],
    note: str,
    activations: Mapping[str, str] | None = None,
) -> None:
    """A panel for each test set in the frame and a violin for each model, on one error scale.

    Args:
        sample_errors: Per-sample errors of one data set, as `errors.mean_errors` takes them.
        stem: The path less its suffix; .png and .pdf are added.
        compare, activations: Whose published errors are marked; see `comparison.Comparison`.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    errors = labelled(sample_errors)
    colour_of = colours(errors)
    paper = Comparison(errors, compare, activations)
    test_sets = ordered_sets(errors["test_set"].unique())
    published = {
        (test_set, label): paper.errors(test_set, label)
        for test_set in test_sets
        for label in colour_of
    }
    limits = positive_limits(np.concatenate([errors["rel_l2"], *published.values()]))

    rows, columns = panel_grid(len(test_sets))
    names_width = 0.075 * max(map(len, colour_of))
    panel_height = 0.62 + len(colour_of) * (0.5 if len(test_sets) == 1 else 0.33)
    size = names_width + max(5.5, 2.4 * columns), 0.5 + rows * panel_height
    title = "Error of each sample, with all runs of a model pooled"
    with saved_figure(stem, size, title=title, note=note) as figure:
        panels = {}
        for index, test_set in enumerate(test_sets):
            axes = panels[test_set] = figure.add_subplot(rows, columns, index + 1)
            axes.set(title=set_label(test_set), xscale="log", xlim=limits)
            axes.set_ylim(len(colour_of) - 0.5, -0.5)
            axes.set_yticks([] if index % columns else range(len(colour_of)))
            axes.set_yticklabels([] if index % columns else list(colour_of))
            if index + columns >= len(test_sets):
                axes.set_xlabel("Relative L² error")
            plain_log_ticks(axes.xaxis, most=8 if columns == 1 else 5)
            axes.grid(axis="x")
            for row in range(1, len(colour_of), 2):
                axes.axhspan(row - 0.5, row + 0.5, color="0.955", lw=0, zorder=0)
        for (test_set, label), samples in errors.groupby(["test_set", "label"]):
            row = list(colour_of).index(label)
            _draw_model(
                panels[test_set], row, samples, colour_of[label], published[test_set, label]
            )

        key = [
            Patch(color="0.75", label="Samples"),
            Line2D([], [], label="Mean of a run", **OUR_RUNS),
        ]
        if any(published.values()):
            key.append(Line2D([], [], label="Mean of a run in the paper", mfc="0.75", **PAPER_RUNS))
        figure.legend(handles=key, loc="outside lower center", ncols=len(key))


def _draw_model(
    axes: Axes, row: int, samples: pd.DataFrame, colour: str, published: list[float]
) -> None:
    errors = samples["rel_l2"].to_numpy(float)
    if (shown := errors[np.isfinite(errors) & (errors > 0)]).size:
        positions, density = log_density(shown)
        half_width = 0.34 * density / density.max()
        axes.fill_between(positions, row - half_width, row + half_width, color=colour, lw=0.6)
    means = samples.groupby("seed")["rel_l2"].mean(skipna=False)
    if failed := (~np.isfinite(means)).sum():
        warning = f"{failed} of {len(means)} failed"
        axes.text(0.02, row - 0.1, warning, transform=axes.get_yaxis_transform(), size=8)
    axes.plot(means, np.full(len(means), row), **OUR_RUNS)
    axes.plot(published, np.full(len(published), row + 0.27), mfc=colour, **PAPER_RUNS)


def log_density(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A Gaussian kernel estimate of the density of log(values), from their least to their most.

    Binning first makes its cost one pass over the values, where `gaussian_kde` needs one a point.
    """
    logs = np.log(values)
    density, edges = np.histogram(logs, BINS, (logs.min() - 1e-3, logs.max() + 1e-3), density=True)
    bandwidth = max(logs.std() * len(logs) ** -0.2 / (edges[1] - edges[0]), 1.0)  # Scott's rule
    centres = (edges[:-1] + edges[1:]) / 2
    kernel = np.exp(-0.5 * (np.subtract.outer(range(BINS), range(BINS)) / bandwidth) ** 2)
    return np.exp(centres), kernel @ density / (bandwidth * np.sqrt(2 * np.pi))
