"""Surveys as pictures of sources by receivers: the reference, each prediction and each error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colorizer import Colorizer
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import NDArray

from wavecast.report.figures.panels import Panels, Span
from wavecast.report.figures.scales import ERROR_MAP, PRESSURE_MAP, SPEED_MAP, error_limits
from wavecast.report.figures.style import plain_log_ticks, saved_figure
from wavecast.report.labels import model_label, set_label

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
    misfits = {model: abs(predicted - reference) for model, predicted in predictions.items()}
    limit = float(np.percentile(abs(reference.real), PERCENTILE))
    speeds = Colorizer(SPEED_MAP, Normalize(speed.min(), speed.max()))
    pressures = Colorizer(PRESSURE_MAP, Normalize(-limit, limit))
    errors = Colorizer(ERROR_MAP, LogNorm(*error_limits(misfits.values()), clip=True))
    spans = span_of("Receiver", receivers), span_of("Source", sources)

    page = Panels(2 * len(speed), 1 + len(predictions), extent, group=2, area=3.6, all_axes=True)
    title = f"Surveys: {set_label(test_set)}"
    with saved_figure(stem, page.size, title=title, note=note, arrange=False) as figure:
        for sample, truth in enumerate(reference):
            top, bottom = 2 * sample, 2 * sample + 1
            page.draw(figure, top, 0, truth.real, pressures, f"Reference, sample {sample}", spans)
            axes = page.draw(figure, bottom, 0, speed[sample], speeds, "Wave speed")
            axes.plot(*sources.T, "-", *receivers.T, "--", color="white", linewidth=0.8)
            for column, (model, predicted) in enumerate(predictions.items(), 1):
                misfit, name = misfits[model][sample], model_label(model)
                error = f"Relative error {np.linalg.norm(misfit) / np.linalg.norm(truth):.3g}"
                page.draw(figure, top, column, predicted[sample].real, pressures, name, spans)
                page.draw(figure, bottom, column, misfit, errors, error, spans)
        page.colour_bar(figure, 0, 3, speeds, "Wave speed (m/s)", "neither")
        page.colour_bar(figure, 1, 3, pressures, "Pressure, real part", "both")
        bar = page.colour_bar(figure, 2, 3, errors, "|Prediction − reference|", "both")
        plain_log_ticks(bar.xaxis, most=4)


def span_of(name: str, points: NDArray[np.float64]) -> Span:
    """In metres for points in even steps along x; any others are numbered."""
    x, count = points[:, 0], len(points)
    if x[0] < x[-1] and np.allclose(x, np.linspace(x[0], x[-1], count)):
        return Span(f"{name} x (m)", x[0], x[-1])
    return Span(f"{name} number", 1, count) if count > 1 else Span(name, 0.75, 1.25)
