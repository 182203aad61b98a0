"""Surveys as pictures of sources by receivers: the reference, each prediction and each error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from wavecast.report.figures.comparisons import plot_comparison
from wavecast.report.figures.panels import Panels
from wavecast.report.figures.scales import SURVEY_PERCENTILE, survey_span
from wavecast.report.labels import set_label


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

    spans = survey_span("Receiver", receivers), survey_span("Source", sources)
    page = Panels(2 * len(speed), 1 + len(predictions), extent, group=2, area=3.6, all_axes=True)
    plot_comparison(
        speed,
        reference,
        predictions,
        stem,
        page=page,
        title=f"Surveys: {set_label(test_set)}",
        note=note,
        mark=mark,
        percentile=SURVEY_PERCENTILE,
        spans=spans,
    )
