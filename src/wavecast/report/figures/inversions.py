"""Inversions of one survey: the truth, and each one's estimate, error, spread and misfits."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer
from matplotlib.colors import Normalize

from wavecast.inversion.estimate import Estimate
from wavecast.inversion_options import DEPTH
from wavecast.report.figures.panels import Panels
from wavecast.report.figures.scales import ERROR_MAP, SPEED_MAP, colour_limit
from wavecast.report.figures.style import PALETTE, plain_log_ticks, positive_limits, saved_figure

CURVES_INCHES, LEGEND_INCHES = 3.5, 0.85


def plot_inversions(
    estimates: Mapping[str, Estimate], stem: Path, *, title: str, note: str, depth: float = DEPTH
) -> None:
    """A row for each, under its name."""
    rows = [_pictures(name, estimate) for name, estimate in estimates.items()]
    first = next(iter(estimates.values()))
    (nz, nx), (dx, dz) = first.speed.shape, first.spacing
    speeds = np.array([values for row in rows for _, values in row[:2]])
    sizes = [values for row in rows for _, values in row[2:]]
    scales = (
        Colorizer(SPEED_MAP, Normalize(speeds.min(), speeds.max())),
        Colorizer(ERROR_MAP, Normalize(0, colour_limit(sizes))),
    )
    panels = Panels(len(rows), max(map(len, rows)), ((nx - 1) * dx, (nz - 1) * dz))
    width, height = panels.size[0] + CURVES_INCHES, panels.size[1]
    misfits = [[e.noise, *e.misfits, *e.history[:, 2]] for e in estimates.values()]
    limits = positive_limits(np.concatenate(misfits))
    frequencies = sorted({each for e in estimates.values() for each in e.frequencies})
    colours = dict(zip(frequencies, cycle(PALETTE[i] for i in (0, 4, 2, 5, 3, 1))))
    with saved_figure(stem, (width, height), title=title, note=note, arrange=False) as figure:
        for row, (pictures, estimate) in enumerate(zip(rows, estimates.values(), strict=True)):
            for column, (name, values) in enumerate(pictures):
                axes = panels.draw(figure, row, column, values, scales[column > 1], name)
                if first.truth is not None:
                    axes.axhline(depth, color="white" if column < 2 else "0.3", lw=0.6, ls="--")
            box, left = axes.get_position(), (panels.size[0] + 0.55) / width
            curves = figure.add_axes(
                (
                    left,
                    box.y0 + 0.14 * box.height,
                    1 - left - LEGEND_INCHES / width,
                    0.86 * box.height,
                )
            )
            _misfits(curves, estimate, colours, limits, is_last=row == len(rows) - 1)
        panels.colour_bar(figure, 0, 2, scales[0], "Wave speed (m/s)", "neither")
        if sizes:
            panels.colour_bar(figure, 1, 2, scales[1], "Error or spread (m/s)", "max")


def _pictures(name: str, estimate: Estimate) -> list[tuple[str, np.ndarray]]:
    if estimate.truth is None:
        pictures = [("Start", estimate.start), (name, estimate.speed)]
    else:
        error = abs(estimate.speed - estimate.truth)
        pictures = [("Truth", estimate.truth), (name, estimate.speed), ("Error", error)]
    return pictures + ([] if estimate.spread is None else [("Spread", estimate.spread)])


def _misfits(
    axes: Axes,
    estimate: Estimate,
    colours: Mapping[float, str],
    limits: tuple[float, float],
    is_last: bool,
) -> None:
    seconds, frequencies, misfits = estimate.history.T
    for frequency, final in zip(estimate.frequencies, estimate.misfits, strict=True):
        own, colour = frequencies == frequency, colours[frequency]
        axes.plot(estimate.seconds, final, "*", color=colour, clip_on=False)
        marker = "." if own.sum() < 30 else ""
        axes.plot(
            seconds[own], misfits[own], color=colour, marker=marker, label=f"{frequency:g} Hz"
        )
    axes.plot([], [], "*", color="0.3", label="Estimate,\nby solver")
    axes.axhline(estimate.noise, color="0.5", lw=0.8, ls=":", label="Noise")
    axes.set(yscale="log", ylim=limits, xlim=(0, None), ylabel="Forward map's misfit")
    axes.set_xlabel("Time (s)" if is_last else "")
    axes.set_title(
        f"{estimate.seconds:.3g} s in all" + ("" if estimate.fits else ": a poor fit"), y=1, pad=5.5
    )
    plain_log_ticks(axes.yaxis, most=5)
    axes.legend(fontsize=7, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.2)
