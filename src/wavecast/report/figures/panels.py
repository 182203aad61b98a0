"""A grid of pictures above a row of colour bars.

Placing so many axes by hand is several times faster than a layout engine. Lengths are in inches.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wavecast.report.figures.scales import Span

GAP, TITLE, GROUP_GAP, LEFT, RIGHT, BOTTOM = 0.14, 0.3, 0.12, 0.75, 0.25, 1.15
NARROWEST_FIGURE = 6.0
STAR: dict[str, Any] = {"marker": "*", "ls": "", "ms": 8, "mfc": "white", "mec": "black"}
STAR |= {"mew": 0.6, "clip_on": False, "zorder": 3}


class Panels:
    """Each has the shape of the domain, whose `extent` is its width and depth.

    Args:
        group: So many rows stand together.
        area: Of a panel.
        all_axes: Whether every column has a vertical axis, and not just the first.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        extent: tuple[float, float],
        *,
        group: int = 1,
        area: float = 2.4,
        all_axes: bool = False,
    ):
        self.rows, self.group, self.all_axes = rows, group, all_axes
        self.domain = Span("x (m)", 0, extent[0]), Span("Depth (m)", 0, extent[1])
        self.gap = LEFT if all_axes else GAP
        aspect = np.clip(extent[0] / extent[1], 1 / 8, 8)  # beyond this, stretch the thin axis
        self.width = max(
            np.sqrt(area * max(aspect, 1)), (NARROWEST_FIGURE - LEFT - RIGHT) / 3 - GAP
        )
        self.height = self.width / aspect
        self.size = (
            max(NARROWEST_FIGURE, LEFT + columns * (self.width + self.gap) - self.gap + RIGHT),
            self._bottom_of(0) + self.height + TITLE,
        )

    def draw(
        self,
        figure: Figure,
        row: int,
        column: int,
        values: NDArray[Any],
        scale: Colorizer,
        title: str,
        spans: tuple[Span, Span] | None = None,
    ) -> Axes:
        """`spans` are the horizontal and the vertical axis, if not the domain's."""
        left = LEFT + column * (self.width + self.gap)
        axes = axes_in_inches(figure, left, self._bottom_of(row), self.width, self.height)
        across, down = spans or self.domain
        # Values sit on nodes, so the outer pixels reach half a cell beyond the domain.
        dz, dx = (
            (span.last - span.first) / (nodes - 1) / 2 if nodes > 1 else 0.5
            for span, nodes in zip((down, across), values.shape, strict=True)
        )
        edges = across.first - dx, across.last + dx, down.last + dz, down.first - dz
        axes.imshow(values, colorizer=scale, aspect="auto", extent=edges, interpolation="none")
        axes.set_xlim(across.first, across.last)
        if down.first != down.last:  # a survey's only source fills the panel
            axes.set_ylim(down.last, down.first)
        axes.set_facecolor("0.6")  # shows where values are not numbers: white would pass for zero
        axes.spines[:].set(visible=True, linewidth=0.5)
        # Giving y spares Matplotlib measuring every axis to place the title.
        axes.set_title(title, y=1, pad=5.5, size=min(9, 128 * self.width / len(title)))
        for axis, (label, first, last), share, shown in (
            (axes.xaxis, across, 0.92, row == self.rows - 1),  # clear of the next panel
            (axes.yaxis, down, 1, column == 0 or self.all_axes),
        ):
            axis.set(visible=shown, label_text=label)
            if shown:
                low, high = sorted((first, first + share * (last - first)))
                whole = label.endswith("number")
                locator = MaxNLocator(
                    4, steps=[1, 2, 5], integer=whole, min_n_ticks=1 if whole else 2
                )
                ticks = np.asarray(locator.tick_values(low, high))
                axis.set_ticks(ticks[(low <= ticks) & (ticks <= high)])
        return axes

    def colour_bar(
        self, figure: Figure, place: int, places: int, scale: Colorizer, label: str, extend: str
    ) -> Axes:
        pitch = (self.size[0] - LEFT - RIGHT + 0.4) / places
        axes = axes_in_inches(figure, LEFT + place * pitch, 0.47, pitch - 0.4, 0.12)
        ticks = MaxNLocator(3 if pitch < 2.5 else 5, steps=[1, 2, 5])
        figure.colorbar(
            ColorizingArtist(scale),
            axes,
            orientation="horizontal",
            label=label,
            extend=extend,
            ticks=ticks,
        )
        return axes

    def _bottom_of(self, row: int) -> float:
        below = self.rows - 1 - row
        return BOTTOM + below * (self.height + TITLE) + below // self.group * GROUP_GAP


def axes_in_inches(
    figure: Figure, left: float, bottom: float, width: float, height: float, **options: Any
) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up), **options)
