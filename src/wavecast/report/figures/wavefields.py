"""Wavefield panels: the speed, the reference, each model's prediction and each one's error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colorizer import Colorizer
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import ArrayLike, NDArray

from wavecast.report.figures.panels import STAR, Panels
from wavecast.report.figures.scales import (
    ERROR_MAP,
    PRESSURE_MAP,
    SPEED_MAP,
    colour_limit,
    error_limits,
)
from wavecast.report.figures.style import plain_log_ticks, saved_figure
from wavecast.report.labels import model_label, set_label


def plot_wavefields(
    speed: NDArray[Any],
    reference: NDArray[Any],
    predictions: Mapping[str, NDArray[Any]],
    stem: str | Path,
    *,
    extent: tuple[float, float],
    sources: ArrayLike = (),
    test_set: str,
    frequency: float,
    note: str,
    imaginary: bool = False,
) -> None:
    """Two rows a sample: the reference and the predictions, over the speed and their errors.

    Args:
        speed: In m/s, shape (samples, nz, nx). Two or three samples fill a page.
        reference: The pressure, (samples, nz, nx), on its own grid. Grids include the edges.
        predictions: Shaped as the reference, by model name or any other label.
        stem: The path less its suffix; .png and .pdf are added.
        extent: Width and depth of the domain in m.
        sources: Rows of (x, z) in m, marked on the speed.
        test_set, frequency: Named in the title.
        note: A sentence shown under the title, such as how the run was reduced.
        imaginary: Whether to show that part of the pressure, and not the real one.
    """
    _check_shapes(speed, reference, predictions)
    misfits = {model: abs(predicted - reference) for model, predicted in predictions.items()}
    part, name = (np.imag, "imaginary") if imaginary else (np.real, "real")
    limit = colour_limit(abs(part(reference)))
    speeds = Colorizer(SPEED_MAP, Normalize(speed.min(), speed.max()))
    pressures = Colorizer(PRESSURE_MAP, Normalize(-limit, limit))
    errors = Colorizer(ERROR_MAP, LogNorm(*error_limits(misfits.values()), clip=True))

    page = Panels(2 * len(speed), 1 + len(predictions), extent, group=2)
    with saved_figure(
        stem, page.size, title=f"{set_label(test_set)}, {frequency:g} Hz", note=note, arrange=False
    ) as figure:
        for sample, truth in enumerate(reference):
            top, bottom = 2 * sample, 2 * sample + 1
            page.draw(figure, top, 0, part(truth), pressures, f"Reference, sample {sample}")
            axes = page.draw(figure, bottom, 0, speed[sample], speeds, "Wave speed")
            x, z = np.reshape(sources, (-1, 2)).T
            axes.plot(x, z, **STAR)
            for column, (model, predicted) in enumerate(predictions.items(), 1):
                misfit = misfits[model][sample]
                relative = np.linalg.norm(misfit) / np.linalg.norm(truth)
                page.draw(
                    figure, top, column, part(predicted[sample]), pressures, model_label(model)
                )
                page.draw(figure, bottom, column, misfit, errors, f"Relative error {relative:.3g}")

        page.colour_bar(figure, 0, 3, speeds, "Wave speed (m/s)", "neither")
        page.colour_bar(figure, 1, 3, pressures, f"Pressure, {name} part", "both")
        if predictions:
            plain_log_ticks(
                page.colour_bar(figure, 2, 3, errors, "|Prediction − reference|", "both").xaxis,
                most=4,
            )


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
