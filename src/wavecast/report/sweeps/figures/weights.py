"""The densities of trained kernel weights."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from wavecast.models.guest_settings import is_guest
from wavecast.report.figures.style import panel_grid, plain_log_ticks, saved_figure
from wavecast.report.sweeps.scope import Scope
from wavecast.report.sweeps.weights import REACH, Distribution

DENSITIES = (1e-5, 6)  # one bin cannot hold more


def plot_weights(
    found: Mapping[tuple[str, str, int], Distribution | None], scope: Scope, stem: str | Path
) -> None:
    """A panel for each data set and model, and a line a depth.

    Args:
        found: By data set, label and depth. Users' own networks, and what diverged, are missing.
    """
    labels = list(scope.labels()["label"])
    guests = {label for label, m in zip(labels, scope.architectures, strict=True) if is_guest(m)}
    cases = list(product(scope.datasets, labels))
    rows, columns = panel_grid(len(cases))
    if len(scope.datasets) > 1 and len(labels) > 1:
        rows, columns = len(labels), len(scope.datasets)
        cases.sort(key=lambda case: labels.index(case[1]))
    size = max(6.5, 3.2 * columns), 0.4 + (2.6 + 0.16 * len(scope.depths)) * rows
    title = f"Trained kernel weights, seed {scope.seeds[0]}"
    with saved_figure(stem, size, title=title, note=scope.note) as figure:
        for index, (dataset, label) in enumerate(cases):
            axes = figure.add_subplot(rows, columns, index + 1, title=f"{label}\n{dataset}")
            axes.set(yscale="log", xlim=(-REACH, REACH), ylim=DENSITIES)
            axes.set(xlabel="(Weight − mean) / σ", ylabel="" if index % columns else "Density")
            plain_log_ticks(axes.yaxis)
            own = {key[2]: each for key, each in found.items() if key[:2] == (dataset, label)}
            if label in guests:
                axes.plot([], [], ls="", label="A network of your own: its kernels are unknown")
            else:
                _densities(axes, own, scope.depths)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), fontsize=7.5)
            # With the weights' own mean and deviation, each fit is one curve on these axes.
            z = np.linspace(-REACH, REACH, 401)
            fits = [
                *axes.plot(z, np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), "k--", lw=0.9),
                *axes.plot(z, np.exp(-np.sqrt(2) * abs(z)) / np.sqrt(2), "k:", lw=1.1),
            ]
        names = ["Gaussian fit (excess kurtosis 0)", "Laplace fit (excess kurtosis 3)"]
        figure.legend(fits, names, loc="outside lower center", ncols=2)


def _densities(axes: Axes, found: Mapping[int, Distribution | None], depths: list[int]) -> None:
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(depths)))
    for depth, colour in zip(depths, colours, strict=True):
        if each := found.get(depth):
            about = f"σ {each.deviation:.2g}, excess kurtosis {each.excess_kurtosis:z.2f}"
            line = each.centres, np.where(each.density > 0, each.density, np.nan)
            axes.plot(*line, color=colour, lw=1.2, label=f"Depth {depth}: {about}")
        else:
            why = "no kernel weights vary" if depth in found else "diverged"
            axes.plot([], [], ls="", label=f"Depth {depth}: {why}")
