"""Surveys as pictures of sources by receivers: the reference, each prediction and each error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from wavecast.report.figures.comparisons import draw_comparison
from wavecast.report.figures.panels import Panels, Span
from wavecast.report.figures.style import saved_figure
from wavecast.report.labels import set_label

# The direct wave fills about a tenth of a picture. Let it saturate, so that far offsets show.
PERCENTILE = 88


def plot_surveys(
    speed: NDArray[Any],
    reference: NDArray[Any],
    predictions: Mapping[str, NDArray[Any]],
    stem: str | Path,
    *,
    extent: tuple[float, float],
    sources: NDArray[np.float64],
    receivers: NDArray[np.float64],
    test_set: str,
    note: str,
) -> None:
    """Two rows a sample: the reference and the predictions, over the speed and their errors.

    Args:
        speed: In m/s, (samples, nz, nx).
        reference, predictions: The pressure, (samples, sources, receivers); the second by model.
        sources, receivers: Rows of (x, z) in m.
    """

    def mark(axes: Axes) -> None:
        axes.plot(*sources.T, "-", *receivers.T, "--", color="white", linewidth=0.8)

    spans = span_of("Receiver", receivers), span_of("Source", sources)
    page = Panels(2 * len(speed), 1 + len(predictions), extent, group=2, area=3.6, all_axes=True)
    title = f"Surveys: {set_label(test_set)}"
    with saved_figure(stem, page.size, title=title, note=note, arrange=False) as figure:
        draw_comparison(
            figure,
            page,
            speed,
            reference,
            predictions,
            mark=mark,
            percentile=PERCENTILE,
            spans=spans,
        )


def span_of(name: str, points: NDArray[np.float64]) -> Span:
    """In metres for points in even steps along x; any others are numbered."""
    x, count = points[:, 0], len(points)
    if x[0] < x[-1] and np.allclose(x, np.linspace(x[0], x[-1], count)):
        return Span(f"{name} x (m)", x[0], x[-1])
    return Span(f"{name} number", 1, count) if count > 1 else Span(name, 0.75, 1.25)
