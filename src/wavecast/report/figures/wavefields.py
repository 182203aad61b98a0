"""Wavefield panels: the speed, the reference, each model's prediction and each one's error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from wavecast.report.figures.style import plain_log_ticks, saved_figure
from wavecast.report.labels import model_label, set_label

# In inches. Placing so many axes by hand is several times faster than a layout engine.
PANEL_AREA, GAP, TITLE, SAMPLE_GAP, LEFT, RIGHT, BOTTOM = 2.4, 0.14, 0.3, 0.12, 0.75, 0.25, 1.15
NARROWEST_FIGURE = 6.0
# The pressure is singular at the source: let that corner saturate, so that the waves show.
COLOUR_PERCENTILE = 99.0
ERROR_DECADES = 2.5


def plot_wavefields(
    speed: NDArray[Any],
    reference: NDArray[Any],
    predictions: Mapping[str, NDArray[Any]],
    stem: str | Path,
    *,
    extent: tuple[float, float],
    sources: ArrayLike = (),
    test_set: str,
    note: str,
) -> None:
    """Two rows a sample: the reference and the predictions, over the speed and their errors.

    Args:
        speed: In m/s, shape (samples, nz, nx). Two or three samples fill a page.
        reference: Complex pressure, (samples, nz, nx), on its own grid. Grids include the edges.
        predictions: Shaped as the reference, by model name or any other label.
        stem: The path less its suffix; .png and .pdf are added.
        extent: Width and depth of the domain in m.
        sources: Rows of (x, z) in m, marked on the speed.
        test_set: Named in the title.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    _check_shapes(speed, reference, predictions)
    misfits = {model: abs(predicted - reference) for model, predicted in predictions.items()}
    limit, worst = _colour_limit(abs(reference.real)), _colour_limit(list(misfits.values()))
    speeds = Colorizer("viridis", Normalize(speed.min(), speed.max()))
    pressures = Colorizer("RdBu_r", Normalize(-limit, limit))
    # Low enough that the best model's errors show too.
    least = min([worst / 10**ERROR_DECADES, *(_colour_limit(m) / 10 for m in misfits.values())])
    errors = Colorizer("magma_r", LogNorm(least, worst, clip=True))

    page = _Page(len(speed), 1 + len(predictions), extent)
    with saved_figure(
        stem, page.size, title=set_label(test_set), note=note, arrange=False
    ) as figure:
        for sample, truth in enumerate(reference):
            top, bottom = 2 * sample, 2 * sample + 1
            page.draw(figure, top, 0, truth.real, pressures, f"Reference, sample {sample}")
            axes = page.draw(figure, bottom, 0, speed[sample], speeds, "Wave speed")
            x, z = np.reshape(sources, (-1, 2)).T
            axes.plot(x, z, "*", ms=8, mfc="white", mec="black", mew=0.6, clip_on=False, zorder=3)
            for column, (model, predicted) in enumerate(predictions.items(), 1):
                misfit = misfits[model][sample]
                relative = np.linalg.norm(misfit) / np.linalg.norm(truth)
                page.draw(
                    figure, top, column, predicted[sample].real, pressures, model_label(model)
                )
                page.draw(figure, bottom, column, misfit, errors, f"Relative error {relative:.3g}")

        page.colour_bar(figure, 0, speeds, "Wave speed (m/s)", "neither")
        page.colour_bar(figure, 1, pressures, "Pressure, real part", "both")
        if predictions:
            plain_log_ticks(
                page.colour_bar(figure, 2, errors, "|Prediction − reference|", "both").xaxis, most=4
            )


def _colour_limit(magnitudes: ArrayLike) -> float:
    values = np.asarray(magnitudes)
    values = values[np.isfinite(values) & (values > 0)]
    return float(np.percentile(values, COLOUR_PERCENTILE)) if values.size else 1.0


def _check_shapes(
    speed: NDArray[Any], reference: NDArray[Any], predictions: Mapping[str, NDArray[Any]]
) -> None:
    if not (speed.ndim == reference.ndim == 3 and len(speed) == len(reference) > 0):
        raise ValueError(
            "speed and reference must both have shape (samples, nz, nx), with the same samples, "
            f"but have shapes {speed.shape} and {reference.shape}."
        )
    for model, predicted in predictions.items():
        if predicted.shape != reference.shape:
            raise ValueError(
                f"The predictions of {model!r} have shape {predicted.shape}, "
                f"but the reference has shape {reference.shape}."
            )


class _Page:
    """A grid of pictures of the domain, true to its shape, above three colour bars."""

    def __init__(self, samples: int, columns: int, extent: tuple[float, float]):
        self.rows, self.extent = 2 * samples, extent
        aspect = np.clip(extent[0] / extent[1], 1 / 8, 8)  # beyond this, stretch the thin axis
        self.width = max(
            np.sqrt(PANEL_AREA * max(aspect, 1)), (NARROWEST_FIGURE - LEFT - RIGHT) / 3 - GAP
        )
        self.height = self.width / aspect
        self.size = (
            max(NARROWEST_FIGURE, LEFT + columns * (self.width + GAP) - GAP + RIGHT),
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
    ) -> Axes:
        left = LEFT + column * (self.width + GAP)
        axes = _axes_in_inches(figure, left, self._bottom_of(row), self.width, self.height)
        width, depth = self.extent
        # Values sit on nodes, so the outer pixels reach half a cell beyond the domain.
        dz, dx = np.divide((depth, width), np.subtract(values.shape, 1)) / 2
        edges = -dx, width + dx, depth + dz, -dz
        axes.imshow(values, colorizer=scale, aspect="auto", extent=edges, interpolation="none")
        axes.set(xlim=(0, width), ylim=(depth, 0))
        axes.set_facecolor("0.6")  # shows where values are not numbers: white would pass for zero
        axes.spines[:].set(visible=True, linewidth=0.5)
        # Giving y spares Matplotlib measuring every axis to place the title.
        axes.set_title(title, y=1, pad=5.5, size=min(9, 128 * self.width / len(title)))
        for axis, label, side, shown in (
            (axes.xaxis, "x (m)", 0.92 * width, row == self.rows - 1),  # clear of the next panel
            (axes.yaxis, "Depth (m)", depth, column == 0),
        ):
            axis.set(visible=shown, label_text=label)
            if shown:
                ticks = np.asarray(MaxNLocator(4, steps=[1, 2, 5]).tick_values(0, side))
                axis.set_ticks(ticks[ticks <= side])
        return axes

    def colour_bar(
        self, figure: Figure, place: int, scale: Colorizer, label: str, extend: str
    ) -> Axes:
        pitch = (self.size[0] - LEFT - RIGHT + 0.4) / 3
        axes = _axes_in_inches(figure, LEFT + place * pitch, 0.47, pitch - 0.4, 0.12)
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
        return BOTTOM + below * (self.height + TITLE) + below // 2 * SAMPLE_GAP


def _axes_in_inches(
    figure: Figure, left: float, bottom: float, width: float, height: float
) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))
