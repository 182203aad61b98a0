"""Loss landscapes, a column a model: as contours, and as surfaces."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wavecast.analysis.landscape_file import Landscape
from wavecast.report.figures.style import plain_log_ticks, positive_limits, saved_figure

LOSS_MAP, PATH_COLOUR, MISSING_COLOUR = "viridis", "#FF8C1A", "0.8"
# Far corners can lose by orders of magnitude more: let them saturate, so that the basin shows.
COLOUR_PERCENTILE = 95
CONTOURS, SHADES = 7, 24
# Every tenth epoch is marked, or every one of a run shorter than this.
MARKED_EVERY, SHORT_RUN = 10, 20
COLUMN_INCHES = 2.75
PATH = {"color": PATH_COLOUR, "lw": 1.2, "marker": "o", "ms": 4, "mec": "black", "mew": 0.5}
END = {"ls": "", "marker": "*", "ms": 11, "mfc": "white", "mec": "black", "mew": 0.6}
TRUE = {"color": "black", "lw": 1.2}


def plot_contours(
    landscapes: Mapping[str, Landscape], stem: str | Path, *, loss: str, note: str
) -> None:
    """Both views, then the path's true losses beside those on the plane.

    Args:
        landscapes: By the label of each column.
        stem: The path less its suffix; .png and .pdf are added.
        loss: What the values are, to label the colour bars.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    title = "The training loss on the plane of each path's first two principal components"
    with _figure(landscapes, stem, 8.2, title, note) as figure:
        if not landscapes:
            return
        *rows, last = figure.subplots(3, len(landscapes), squeeze=False, height_ratios=[3, 3, 2])
        for view, panels in enumerate(rows):
            norm = _shared_scale(landscapes, view)
            for axes, (label, landscape) in zip(panels, landscapes.items(), strict=True):
                _draw_contours(axes, landscape, view, norm)
                axes.set_title(_title(label, landscape, view))
            _add_colour_bar(figure, panels, norm, loss)
        losses = [(each.true_losses, each.projected_losses) for each in landscapes.values()]
        limits = positive_limits(np.concatenate(losses, axis=1).ravel(), margin=1.05)
        for axes, (true, projected) in zip(last, losses, strict=True):
            axes.set(xlabel="Epoch", yscale="log", ylim=limits)
            axes.plot(_shown(projected), markevery=_marked(len(true)), **PATH)
            axes.plot(_shown(true), **TRUE)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            plain_log_ticks(axes.yaxis)
            axes.grid()
        last[0].set_ylabel("Loss along the path")
        key = [Line2D([], [], **look) for look in (PATH, TRUE, END)]
        names = ["Projected on the plane", "True, off the plane", "Trained weights"]
        last[-1].legend(key, names, fontsize=8)


def plot_surfaces(
    landscapes: Mapping[str, Landscape], stem: str | Path, *, loss: str, note: str
) -> None:
    """Both views as surfaces. The arguments are those of `plot_contours`."""
    title = "The training loss as a surface over each path's first two principal components"
    with _figure(landscapes, stem, 5.8, title, note) as figure:
        if not landscapes:
            return
        # The path is drawn over the surface, which would otherwise hide most of it.
        solid = {"projection": "3d", "computed_zorder": False}
        rows = figure.subplots(2, len(landscapes), squeeze=False, subplot_kw=solid)
        for view, panels in enumerate(rows):
            norm = _shared_scale(landscapes, view)
            for axes, (label, landscape) in zip(panels, landscapes.items(), strict=True):
                _draw_surface(axes, landscape, view, norm)
                axes.set_title(_title(label, landscape, view))
            _add_colour_bar(figure, panels, norm, loss)


@contextmanager
def _figure(
    landscapes: Mapping[str, Landscape], stem: str | Path, height: float, title: str, note: str
) -> Iterator[Figure]:
    size = max(6, 1 + COLUMN_INCHES * len(landscapes)), height if landscapes else 0.1
    title = title if landscapes else "No model has a loss landscape"
    with saved_figure(stem, size, title=title, note=note, arrange=bool(landscapes)) as figure:
        yield figure


def _draw_contours(axes: Axes, landscape: Landscape, view: int, norm: Any) -> None:
    (x, y), losses = landscape.axes[view], _shown(landscape.losses[view])
    axes.set(facecolor=MISSING_COLOUR, xlim=x[[0, -1]], ylim=y[[0, -1]])
    # Contours interpolate between nodes, and should do so on the scale that is shown.
    heights, (low, high) = np.log(losses), np.log([norm.vmin, norm.vmax])
    if np.isfinite(heights).any():
        shades = np.linspace(low, high, SHADES + 1)
        axes.contourf(x, y, heights, shades, cmap=LOSS_MAP, extend="both")
        levels = _round_levels(np.nanmin(losses), np.nanmax(losses))
        lines = axes.contour(
            x, y, heights, np.log(levels), colors="white", linewidths=0.6, linestyles="solid"
        )
        axes.clabel(lines, fmt=lambda height: f"{np.exp(height):.4g}", fontsize=7)
    marked = _marked(len(landscape.path))
    axes.plot(*landscape.path.T, markevery=marked, **PATH)
    axes.plot(0, 0, **END)
    written = [np.zeros(2)]
    for epoch in marked:
        place = landscape.path[epoch] / np.ptp(landscape.axes[view], axis=1)
        if np.linalg.norm(written - place, axis=1).min() > 0.07:  # Else they would overlap.
            written.append(place)
            look = {"textcoords": "offset points", "color": PATH_COLOUR, "weight": "bold"}
            axes.annotate(str(epoch), landscape.path[epoch], (4, 3), fontsize=7, **look)
    for number, axis in enumerate((axes.xaxis, axes.yaxis)):
        axis.set_label_text(f"Component {number + 1} ({landscape.explained[number]:.1%})")
        axis.set_major_locator(MaxNLocator(4))


def _draw_surface(axes: Any, landscape: Landscape, view: int, norm: Any) -> None:
    (x, y), (low, high) = landscape.axes[view], np.log([norm.vmin, norm.vmax])
    heights = np.log(_shown(landscape.losses[view]))
    top = np.max(heights, initial=high, where=np.isfinite(heights))
    if np.isfinite(heights).any():
        look = {
            "cmap": LOSS_MAP,
            "norm": Normalize(low, high),
            "lw": 0.15,
            "edgecolor": "#FFFFFF55",
        }
        axes.plot_surface(*np.meshgrid(x, y), heights, **look)
    path = np.column_stack([landscape.path, np.log(_shown(landscape.projected_losses))])
    path[((landscape.path < (x[0], y[0])) | (landscape.path > (x[-1], y[-1]))).any(1)] = np.nan
    axes.plot(*path.T, markevery=_marked(len(path)), **PATH)
    axes.plot(*path[-1:].T, **END)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], zlim=(low, top))
    levels = _round_levels(np.exp(low), np.exp(top), 4)
    axes.set_zticks(np.log(levels), [f"{level:g}" for level in levels])
    for number, axis in enumerate((axes.xaxis, axes.yaxis), 1):
        axis.set_label_text(f"Component {number}", fontsize=8)
        axis.labelpad = -5
        axis.set_major_locator(MaxNLocator(3))
    axes.tick_params(labelsize=7, pad=-2)
    axes.view_init(elev=38, azim=-60)
    axes.set_box_aspect((1, 1, 0.65), zoom=0.9)


def _title(label: str, landscape: Landscape, view: int) -> str:
    missing = np.isnan(_shown(landscape.losses[view])).sum()
    share = f"{label}\n{landscape.explained.sum():.1%} of the variance"
    title = f"Close-up; final loss {landscape.true_losses[-1]:.3g}" if view else share
    return f"{title}\n{missing:,} losses are not finite and positive" if missing else title


def _shared_scale(landscapes: Mapping[str, Landscape], view: int) -> LogNorm:
    losses = _shown(np.concatenate([each.losses[view].ravel() for each in landscapes.values()]))
    losses = losses[np.isfinite(losses)]
    if losses.size:
        # Never below a model's own least loss, or its whole panel would be one colour.
        finals = _shown(np.array([each.true_losses[-1] for each in landscapes.values()]))
        top = np.nanmax([np.percentile(losses, COLOUR_PERCENTILE), *finals])
        losses = losses[losses <= top]
    return LogNorm(*positive_limits(losses, margin=1.001))


def _add_colour_bar(figure: Figure, panels: Any, norm: LogNorm, label: str) -> None:
    scale = ScalarMappable(norm, LOSS_MAP)
    bar = figure.colorbar(scale, ax=panels, label=label, extend="max", pad=0.02, shrink=0.9)
    plain_log_ticks(bar.ax.yaxis)


def _round_levels(low: float, high: float, count: int = CONTOURS) -> NDArray[np.float64]:
    """Values between the two, even in their logarithms, with just the digits that part them."""
    levels = np.geomspace(low, high, 2 * count + 1)[1::2]
    digits = np.clip(np.ceil(-np.log10(np.log(high / low) / count + 1e-9)), 1, 3)
    rounded = np.unique([float(f"{level:.{digits:.0f}e}") for level in levels])
    return rounded[(low < rounded) & (rounded < high)]


def _marked(snapshots: int) -> list[int]:
    return list(range(0, snapshots, MARKED_EVERY if snapshots > SHORT_RUN else 1))


def _shown(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN where a logarithmic scale has no place."""
    return np.where(np.isfinite(losses) & (losses > 0), losses, np.nan)
