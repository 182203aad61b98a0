"""Loss landscapes, a column a model: as contours, and as surfaces."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wavecast.analysis.landscape_file import Landscape
from wavecast.report.figures.landscape_panels import (
    END,
    LOSS_MAP,
    PATH,
    draw_contours,
    draw_surface,
    marked_epochs,
    showable,
)
from wavecast.report.figures.panels import axes_in_inches
from wavecast.report.figures.style import plain_log_ticks, positive_limits, saved_figure

type Box = tuple[float, float, float, float]  # left, bottom, width and height, in inches

# Far corners can lose by orders of magnitude more: let them saturate, so that the basin shows.
COLOUR_PERCENTILE = 95
COLUMN_INCHES, BAR_INCHES = 2.8, 0.95
TRUE: dict[str, Any] = {"color": "black", "lw": 1.2}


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
    columns = len(landscapes)
    with _figure(columns, stem, 8.4, title, note) as figure:
        if not landscapes:
            return
        for view, bottom in enumerate((5.7, 2.55)):
            panels = _row(figure, columns, (0.7, bottom, 2.05, 2.2))
            norm = _shared_scale(landscapes, view)
            for axes, (label, landscape) in zip(panels, landscapes.items(), strict=True):
                draw_contours(axes, landscape, view, norm)
                axes.set_title(_title(label, landscape, view), y=1)
            _add_colour_bar(figure, columns, bottom, norm, loss)
        losses = [(each.true_losses, each.projected_losses) for each in landscapes.values()]
        limits = positive_limits(np.concatenate(losses, axis=1).ravel(), margin=1.1)
        last = _row(figure, columns, (0.7, 0.5, 2.05, 1.4))
        for axes, (true, projected) in zip(last, losses, strict=True):
            axes.set(xlabel="Epoch", yscale="log", ylim=limits)
            axes.plot(showable(projected), markevery=marked_epochs(len(true)), **PATH)
            axes.plot(showable(true), **TRUE)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            plain_log_ticks(axes.yaxis)
            axes.grid()
        last[0].set_ylabel("Loss along the path")
        key = [Line2D([], [], **look) for look in (PATH, TRUE, END)]
        names = ["Projected on the plane", "True, off the plane", "Trained weights"]
        last[-1].legend(key, names, fontsize=8, loc="upper right")


def plot_surfaces(
    landscapes: Mapping[str, Landscape], stem: str | Path, *, loss: str, note: str
) -> None:
    """Both views as surfaces. The arguments are those of `plot_contours`."""
    title = "The training loss as a surface over each path's first two principal components"
    columns = len(landscapes)
    with _figure(columns, stem, 5.9, title, note) as figure:
        if not landscapes:
            return
        # The path is drawn over the surface, which would otherwise hide most of it.
        solid = {"projection": "3d", "computed_zorder": False}
        for view, bottom in enumerate((3.1, 0.25)):
            panels = _row(figure, columns, (0.1, bottom, 2.4, 2.3), **solid)
            norm = _shared_scale(landscapes, view)
            _, top = positive_limits(_all_losses(landscapes, view), margin=1.001)
            for axes, (label, landscape) in zip(panels, landscapes.items(), strict=True):
                draw_surface(axes, landscape, view, norm, top)
                axes.set_title(_title(label, landscape, view), y=1)
            _add_colour_bar(figure, columns, bottom, norm, loss)


def _figure(
    columns: int, stem: str | Path, height: float, title: str, note: str
) -> AbstractContextManager[Figure]:
    size = max(7, BAR_INCHES + COLUMN_INCHES * columns), height if columns else 0.1
    title = title if columns else "No model has a loss landscape"
    # Matplotlib's own layout would double the time that these many panels take.
    return saved_figure(stem, size, title=title, note=note, arrange=False)


def _row(figure: Figure, columns: int, box: Box, **options: Any) -> list[Any]:
    """A panel in each column, at `box` within it."""
    lefts = box[0] + COLUMN_INCHES * np.arange(columns)
    return [axes_in_inches(figure, left, *box[1:], **options) for left in lefts]


def _title(label: str, landscape: Landscape, view: int) -> str:
    missing = np.isnan(showable(landscape.losses[view])).sum()
    share = f"{label}\n{landscape.explained.sum():.1%} of the variance"
    title = f"Close-up; final loss {landscape.true_losses[-1]:.3g}" if view else share
    return f"{title}\n{missing:,} losses are not finite and positive" if missing else title


def _all_losses(landscapes: Mapping[str, Landscape], view: int) -> NDArray[np.float64]:
    losses = showable(np.concatenate([each.losses[view].ravel() for each in landscapes.values()]))
    return losses[np.isfinite(losses)]


def _shared_scale(landscapes: Mapping[str, Landscape], view: int) -> LogNorm:
    losses = _all_losses(landscapes, view)
    if losses.size:
        # Never below a model's final loss, or its whole panel would be one colour.
        finals = showable(np.array([each.true_losses[-1] for each in landscapes.values()]))
        top = np.nanmax([np.percentile(losses, COLOUR_PERCENTILE), *finals])
        losses = losses[losses <= top]
    return LogNorm(*positive_limits(losses, margin=1.001))


def _add_colour_bar(figure: Figure, columns: int, bottom: float, norm: LogNorm, label: str) -> None:
    axes = axes_in_inches(figure, COLUMN_INCHES * columns + 0.15, bottom, 0.12, 2.2)
    figure.colorbar(ScalarMappable(norm, LOSS_MAP), cax=axes, label=label, extend="max")
    plain_log_ticks(axes.yaxis)
