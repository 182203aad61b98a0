"""Each model's error on a test set against that set's distance from the training law."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from wavecast.report.figures.style import looks, plain_log_ticks, positive_limits, saved_figure
from wavecast.report.labels import labelled, set_label

PANELS = {
    "w1_matched": "W₁ between matched samples, km/s",
    "w1_lower": "Lower confidence limit of W₁, km/s",
}
FLOOR_COLOUR = "0.88"


def plot_error_against_distance(
    errors: pd.DataFrame, test_sets: pd.DataFrame, stem: str | Path, *, note: str
) -> None:
    """`errors` are those of `errors.mean_errors`. A point is a mean over the seeds."""
    errors = labelled(errors)
    look_of = looks(errors, ls="", ms=5, mew=0.3, mec="0.2")
    means = errors.groupby(["label", "test_set"], observed=True)["rel_l2"].mean(skipna=False)
    points = means.reset_index().merge(test_sets, on="test_set")
    title = "Error against the Wasserstein-1 distance from the training law"
    with saved_figure(stem, (10.5, 5), title=title, note=note) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        key: dict[str, Line2D | Patch] = {}
        for label, own in points.groupby("label", observed=True):
            for axes, distance in zip(panels, PANELS, strict=True):
                (line,) = axes.plot(own[distance], own["rel_l2"], **look_of[str(label)])
            key[f"{label}{_rank_correlation(own)}"] = line
        if len(floors := test_sets["floor"].dropna()):
            key["Floor: training against training"] = panels[0].axvspan(
                0, floors.max(), color=FLOOR_COLOUR, lw=0, zorder=0
            )
            # Fewer samples have a higher floor, so each count has its line.
            for floor in floors.unique():
                panels[0].axvline(floor, color="0.4", lw=0.7)
        for axes, (distance, name) in zip(panels, PANELS.items(), strict=True):
            axes.set(xlabel=name, yscale="log", ylim=positive_limits(points["rel_l2"], 1.3))
            axes.grid(axis="y")
            axes.locator_params(axis="x", nbins=6)
            _name_sets(axes, test_sets.set_index("test_set")[distance])
        panels[0].set_ylabel("Mean relative L² error")
        _zoom(panels[0], pd.concat([test_sets["w1_matched"], floors]))
        plain_log_ticks(panels[0].yaxis)
        panels[1].legend(
            [*key.values()],
            [*key],
            title="Model (rank correlation, right panel)",
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(1.02, 1),
        )


def _rank_correlation(points: pd.DataFrame) -> str:
    pairs = points[["w1_lower", "rel_l2"]].dropna()
    if len(pairs) < 4 or pairs.nunique().min() < 2:
        return ""
    return f" ({pairs.corr('spearman').iloc[0, 1]:+.2f})"


def _zoom(axes: Axes, values: pd.Series) -> None:
    if len(values):
        margin = 0.08 * (values.max() - values.min()) or 0.05
        axes.set_xlim(values.min() - margin, values.max() + margin)


def _name_sets(axes: Axes, distances: pd.Series) -> None:
    """Names stand evenly above the panel, each with a line to its place, so that none overlap."""
    places = np.linspace(0, 1, 2 * len(distances) + 1)[1::2]
    for place, (name, distance) in zip(places, distances.sort_values().items(), strict=True):
        axes.axvline(distance, color="0.8", lw=0.5, zorder=1)
        axes.annotate(
            set_label(str(name)),
            (distance, 1),
            (place, 1.07),
            xycoords=("data", "axes fraction"),
            textcoords="axes fraction",
            rotation=90,
            ha="center",
            va="bottom",
            fontsize=8,
            arrowprops={"arrowstyle": "-", "color": "0.7", "lw": 0.5, "relpos": (0.5, 0)},
        )
