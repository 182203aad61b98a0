"""A velocity model beside its wavefields, for `wavecast solve` and `wavecast predict`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import NDArray

from wavecast.report.figures.panels import STAR
from wavecast.report.figures.scales import (
    ERROR_MAP,
    PRESSURE_MAP,
    SPEED_MAP,
    colour_limit,
    error_limits,
)
from wavecast.report.figures.style import PALETTE, plain_log_ticks, saved_figure
from wavecast.velocity.model import VelocityModel

# A domain more than so many times wider than deep gets one column of panels.
WIDE = 2.5
# In inches: a panel's labels and colour bar across and down, and the least height of a curve.
MARGINS, CURVE_HEIGHT = (1.7, 0.75), 1.4


def plot_solution(
    path: Path,
    model: VelocityModel,
    pressures: Mapping[str, NDArray[Any]],
    *,
    sources: NDArray[Any],
    receivers: NDArray[Any] | None,
    title: str,
    note: str,
    error: tuple[str, NDArray[Any]] | None = None,
) -> None:
    """The speed, then a panel for each titled pressure, on the nodes or along the receivers.

    With an `error`, which is a title and magnitudes, the pressures share one scale.
    """
    count = 1 + len(pressures) + bool(error)
    aspect = float(np.clip(model.extent[0] / model.extent[1], 1 / 3, 8))  # beyond, it is stretched
    columns = 1 if aspect > WIDE else 2 if count in (2, 4) else 3
    rows, width = -(-count // columns), 7.5 if aspect > WIDE else 2.9 * aspect**0.5
    height = width / aspect if receivers is None else max(width / aspect, CURVE_HEIGHT)
    size = columns * (width + MARGINS[0]), rows * (height + MARGINS[1])
    shared = colour_limit([abs(each.real) for each in pressures.values()]) if error else None

    with saved_figure(
        path.with_suffix(""), size, title=title, note=note, suffixes=(path.suffix,)
    ) as figure:
        panels = (figure.add_subplot(rows, columns, place + 1) for place in range(count))
        axes = next(panels)
        _image(axes, model, aspect, "Wave speed", model.speed, "m/s", SPEED_MAP, Normalize())
        if receivers is not None:
            axes.plot(*receivers.T, "v", ms=3, mfc="black", mec="white", mew=0.2, clip_on=False)
        axes.plot(*sources.T, **STAR)
        for (name, pressure), axes in zip(pressures.items(), panels, strict=False):
            if receivers is None:
                limit = shared or colour_limit(abs(pressure.real))
                scale = PRESSURE_MAP, Normalize(-limit, limit)
                _image(axes, model, aspect, name, pressure.real, "Real part", *scale)
            else:
                _curves(axes, receivers, name, pressure, "Pressure")
        if error and receivers is None:
            errors = LogNorm(*error_limits([error[1]]), clip=True)
            _image(next(panels), model, aspect, *error, "|Predicted − solved|", ERROR_MAP, errors)
        elif error and receivers is not None:
            _curves(next(panels), receivers, *error, "|Predicted − solved|")


def _image(
    axes: Axes,
    model: VelocityModel,
    aspect: float,
    title: str,
    values: NDArray[Any],
    label: str,
    colours: str,
    scale: Normalize,
) -> None:
    (left, top), (width, depth), (dx, dz) = model.origin, model.extent, model.spacing
    # Values sit on nodes, so the outer pixels reach half a cell beyond the domain.
    edges = left - dx / 2, left + width + dx / 2, top + depth + dz / 2, top - dz / 2
    image = axes.imshow(values, colours, scale, aspect=width / depth / aspect, extent=edges)
    axes.set(xlim=(left, left + width), ylim=(top + depth, top), xlabel="x (m)", ylabel="Depth (m)")
    axes.set_title(title, pad=7)
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.locator_params(axis="x", nbins=9 if aspect > WIDE else 4)
    axes.spines[:].set(visible=True, linewidth=0.5)
    bar = axes.inset_axes((1 + 0.04 / aspect**0.7, 0, 0.04 / aspect**0.7, 1))
    axes.figure.colorbar(image, bar, label=label)
    if isinstance(scale, LogNorm):
        plain_log_ticks(bar.yaxis, most=4)


def _curves(
    axes: Axes, receivers: NDArray[Any], title: str, values: NDArray[Any], label: str
) -> None:
    lines = zip(("Receiver's x (m)", "Receiver's depth (m)"), receivers.T, strict=True)
    along, places = next(
        ((name, line) for name, line in lines if len(np.unique(line)) == len(line)),
        ("Receiver", np.arange(len(receivers))),
    )
    order = np.argsort(places)
    places, values = places[order], values[order]
    look: dict[str, Any] = {"lw": 0.9, "marker": "." if len(places) < 30 else ""}
    axes.plot(places, values.real, color=PALETTE[0], label="Real part", **look)
    if np.iscomplexobj(values):
        axes.plot(places, abs(values), color="0.3", label="Amplitude", **look)
        axes.legend(loc="best")
    axes.set(title=title, xlabel=along, ylabel=label)
    axes.ticklabel_format(axis="x", style="plain", useOffset=False)
