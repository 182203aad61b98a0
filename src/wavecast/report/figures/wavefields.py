"""Wavefield panels: the speed, the reference, each model's prediction and each one's error."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavecast.report.figures.comparisons import plot_comparison
from wavecast.report.figures.panels import STAR, Panels
from wavecast.report.labels import set_label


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
    x, z = np.reshape(sources, (-1, 2)).T
    page = Panels(2 * len(speed), 1 + len(predictions), extent, group=2)
    plot_comparison(
        speed,
        reference,
        predictions,
        stem,
        page=page,
        title=f"{set_label(test_set)}, {frequency:g} Hz",
        note=note,
        mark=lambda axes: axes.plot(x, z, **STAR),
        imaginary=imaginary,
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
