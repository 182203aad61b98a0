"""Samples of a data set: wave speeds beside their wavefields or their surveys."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colorizer import Colorizer
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike, NDArray

from wavecast.report.figures.panels import STAR, Panels
from wavecast.report.figures.scales import (
    COLOUR_PERCENTILE,
    PRESSURE_MAP,
    SPEED_MAP,
    SURVEY_PERCENTILE,
    colour_limit,
    survey_span,
)
from wavecast.report.figures.style import saved_figure

PARTS = {"Real part": np.real, "Imaginary part": np.imag}


def plot_dataset(
    speed: NDArray[Any],
    pressure: NDArray[Any],
    stem: str | Path,
    *,
    extent: tuple[float, float],
    sources: ArrayLike,
    receivers: ArrayLike | None = None,
    title: str,
    note: str,
) -> None:
    """A row a sample: the speed, and each part that the pressure has.

    Args:
        speed: In m/s, shape (samples, nz, nx).
        pressure: (samples, nz, nx); with `receivers`, (samples, sources, receivers).
        stem: The path less its suffix; .png and .pdf are added.
        extent: Width and depth of the domain in m.
        sources, receivers: Rows of (x, z) in m.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    parts = list(PARTS.items())[: 1 + np.iscomplexobj(pressure)]
    spans, percentile = None, COLOUR_PERCENTILE
    if receivers is not None:
        spans = survey_span("Receiver", receivers), survey_span("Source", sources)
        percentile = SURVEY_PERCENTILE
    limit = colour_limit([abs(part(pressure)) for _, part in parts], percentile)
    speeds = Colorizer(SPEED_MAP, Normalize(speed.min(), speed.max()))
    pressures = Colorizer(PRESSURE_MAP, Normalize(-limit, limit))
    source_x, source_z = np.transpose(sources)
    panels = Panels(len(speed), 1 + len(parts), extent, area=4.5, all_axes=receivers is not None)
    with saved_figure(stem, panels.size, title=title, note=note, arrange=False) as figure:
        for row, values in enumerate(pressure):
            axes = panels.draw(figure, row, 0, speed[row], speeds, f"Wave speed, sample {row}")
            if receivers is None:
                axes.plot(source_x, source_z, **STAR)
            else:
                axes.plot(*np.transpose(receivers), c="white", lw=1)
                axes.plot(source_x, source_z, ".", c="#D55E00", ms=2, clip_on=False, zorder=3)
            for column, (name, part) in enumerate(parts, 1):
                panels.draw(figure, row, column, part(values), pressures, name, spans)
        panels.colour_bar(figure, 0, 2, speeds, "Wave speed (m/s)", "neither")
        panels.colour_bar(figure, 1, 2, pressures, "Pressure", "both")
