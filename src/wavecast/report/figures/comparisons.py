"""What pictures of wavefields and of surveys share: predictions beside their reference."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import NDArray

from wavecast.report.figures.panels import Panels
from wavecast.report.figures.scales import (
    COLOUR_PERCENTILE,
    ERROR_MAP,
    PRESSURE_MAP,
    SPEED_MAP,
    Span,
    colour_limit,
    error_limits,
)
from wavecast.report.figures.style import plain_log_ticks, saved_figure
from wavecast.report.labels import model_label


def plot_comparison(
    speed: NDArray[Any],
    reference: NDArray[Any],
    predictions: Mapping[str, NDArray[Any]],
    stem: str | Path,
    *,
    page: Panels,
    title: str,
    note: str,
    mark: Callable[[Axes], Any],
    imaginary: bool = False,
    percentile: float = COLOUR_PERCENTILE,
    spans: tuple[Span, Span] | None = None,
) -> None:
    """Two rows a sample: the reference and the predictions, over the speed and their errors.

    `mark` draws on each speed. `spans` are the pressure's axes, if not the domain's.
    """
    misfits = {model: abs(predicted - reference) for model, predicted in predictions.items()}
    part, name = (np.imag, "imaginary") if imaginary else (np.real, "real")
    limit = colour_limit(abs(part(reference)), percentile)
    speeds = Colorizer(SPEED_MAP, Normalize(speed.min(), speed.max()))
    pressures = Colorizer(PRESSURE_MAP, Normalize(-limit, limit))
    errors = Colorizer(ERROR_MAP, LogNorm(*error_limits(misfits.values()), clip=True))
    with saved_figure(stem, page.size, title=title, note=note, arrange=False) as figure:
        for sample, truth in enumerate(reference):
            top, bottom = 2 * sample, 2 * sample + 1
            page.draw(figure, top, 0, part(truth), pressures, f"Reference, sample {sample}", spans)
            mark(page.draw(figure, bottom, 0, speed[sample], speeds, "Wave speed"))
            for column, (model, predicted) in enumerate(predictions.items(), 1):
                misfit, label = misfits[model][sample], model_label(model)
                error = f"Relative error {np.linalg.norm(misfit) / np.linalg.norm(truth):.3g}"
                page.draw(figure, top, column, part(predicted[sample]), pressures, label, spans)
                page.draw(figure, bottom, column, misfit, errors, error, spans)
        page.colour_bar(figure, 0, 3, speeds, "Wave speed (m/s)", "neither")
        page.colour_bar(figure, 1, 3, pressures, f"Pressure, {name} part", "both")
        if predictions:
            bar = page.colour_bar(figure, 2, 3, errors, "|Prediction − reference|", "both")
            plain_log_ticks(bar.xaxis, most=4)
