"""One view of one loss landscape, with its path."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wavecast.analysis.landscape_file import Landscape

LOSS_MAP, PATH_COLOUR, MISSING_COLOUR = "viridis", "#FF8C1A", "0.8"
CONTOURS, SHADES = 7, 24
# Every tenth epoch is marked, or every one of a run shorter than this.
MARKED_EVERY, SHORT_RUN = 10, 20
PATH: dict[str, Any] = {
    "color": PATH_COLOUR,
    "lw": 1.2,
    "marker": "o",
    "ms": 4,
    "mec": "black",
    "mew": 0.5,
}
END: dict[str, Any] = {
    "ls": "",
    "marker": "*",
    "ms": 11,
    "mfc": "white",
    "mec": "black",
    "mew": 0.6,
}
EPOCH: dict[str, Any] = {
    "textcoords": "offset points",
    "fontsize": 6.5,
    "bbox": {"boxstyle": "round,pad=0.15", "fc": PATH_COLOUR, "lw": 0},
}


def draw_contours(axes: Axes, landscape: Landscape, view: int, norm: Any) -> None:
    (x, y), losses = landscape.axes[view], showable(landscape.losses[view])
    axes.set(facecolor=MISSING_COLOUR, xlim=x[[0, -1]], ylim=y[[0, -1]])
    # Contours interpolate between nodes, and should do so on the scale that is shown.
    heights, (low, high) = np.log(losses), np.log([norm.vmin, norm.vmax])
    if np.isfinite(heights).any():
        shades = np.linspace(low, high, SHADES + 1)
        axes.contourf(x, y, heights, shades, cmap=LOSS_MAP, extend="both")
        levels = _round_levels(np.nanmin(losses), np.nanmax(losses))
        inks = ["white" if norm(level) < 0.55 else "0.1" for level in levels] or None
        lines = axes.contour(
            x, y, heights, np.log(levels), colors=inks, linewidths=0.6, linestyles="solid"
        )
        axes.clabel(lines, fmt=lambda height: f"{np.exp(height):.4g}", fontsize=7)
    marked = marked_epochs(len(landscape.path))
    axes.plot(*landscape.path.T, markevery=marked, **PATH)
    axes.plot(0, 0, **END)
    written = [np.zeros(2)]
    for epoch in marked:
        place = landscape.path[epoch] / np.ptp(landscape.axes[view], axis=1)
        if np.linalg.norm(written - place, axis=1).min() > 0.07:  # Else they would overlap.
            written.append(place)
            axes.annotate(str(epoch), landscape.path[epoch], (5, 3), **EPOCH)
    for number, axis in enumerate((axes.xaxis, axes.yaxis)):
        axis.set_label_text(f"Component {number + 1} ({landscape.explained[number]:.1%})")
        axis.set_major_locator(MaxNLocator(4))
        axis.set_major_formatter("{x:g}")


def draw_surface(axes: Any, landscape: Landscape, view: int, norm: Any, top: float) -> None:
    (x, y), (low, high) = landscape.axes[view], np.log([norm.vmin, norm.vmax])
    heights = np.log(showable(landscape.losses[view]))
    if np.isfinite(heights).any():
        look = {
            "cmap": LOSS_MAP,
            "norm": Normalize(low, high),
            "lw": 0.15,
            "edgecolor": "#FFFFFF55",
        }
        axes.plot_surface(*np.meshgrid(x, y), heights, **look)
    path = np.column_stack([landscape.path, np.log(showable(landscape.projected_losses))])
    path[((landscape.path < (x[0], y[0])) | (landscape.path > (x[-1], y[-1]))).any(1)] = np.nan
    axes.plot(*path.T, markevery=marked_epochs(len(path)), **PATH)
    axes.plot(*path[-1:].T, **END)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], zlim=(low, np.log(top)))
    levels = _round_levels(norm.vmin, top, 4)
    axes.set_zticks(np.log(levels), [f"{level:g}" for level in levels])
    for number, axis in enumerate((axes.xaxis, axes.yaxis), 1):
        axis.set_label_text(f"Component {number}", fontsize=8)
        axis.labelpad = -3
        axis.set_major_locator(MaxNLocator(3))
        axis.set_major_formatter("{x:g}")
    axes.tick_params(labelsize=7, pad=-2)
    axes.view_init(elev=38, azim=-60)
    axes.set_box_aspect((1, 1, 0.65), zoom=1.0)


def _round_levels(low: float, high: float, count: int = CONTOURS) -> NDArray[np.float64]:
    """Values between the two, even in their logarithms, with just the digits that part them."""
    levels = np.geomspace(low, high, 2 * count + 1)[1::2]
    digits = np.clip(np.ceil(-np.log10(np.log(high / low) / count + 1e-9)), 1, 3)
    rounded = np.unique([float(f"{level:.{digits:.0f}e}") for level in levels])
    return rounded[(low < rounded) & (rounded < high)]


def marked_epochs(snapshots: int) -> list[int]:
    return list(range(0, snapshots, MARKED_EVERY if snapshots > SHORT_RUN else 1))


def showable(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN where a logarithmic scale has no place."""
    return np.where(np.isfinite(losses) & (losses > 0), losses, np.nan)
