"""One test sample of each data set: curves for those on a line, above pictures for the others."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colorizer import Colorizer
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from wavecast.report.figures.panels import LEFT, RIGHT, Panels, axes_in_inches
from wavecast.report.figures.scales import ERROR_MAP, PRESSURE_MAP, Span, colour_limit, error_limits
from wavecast.report.figures.style import colours, plain_log_ticks, saved_figure
from wavecast.report.sweeps.scope import Scope

# Inches: a row of curves with its titles and axis, the curves alone, their legend, the least width.
ROW, CURVES, LEGEND, NARROWEST = 2.2, 1.4, 2.6, 11.0
MOST_IN_ONE_ROW = 2  # models; the errors of more go under their predictions


class Sample(NamedTuple):
    dataset: str
    axes: dict[str, NDArray[Any]]  # the coordinates, in the order of the arrays' axes
    frames: Sequence[str]  # what the input and the target are
    field: NDArray[Any]
    target: NDArray[Any]
    predictions: dict[str, tuple[int, NDArray[Any]]]  # depth and values, by label, unless diverged


def plot_samples(samples: Sequence[Sample], scope: Scope, stem: str | Path) -> None:
    lines, planes = ([s for s in samples if s.target.ndim == axes] for axes in (1, 2))
    colour_of = colours(scope.labels())
    group = 1 if len(colour_of) <= MOST_IN_ONE_ROW else 2
    panels = Panels(group * len(planes), 2 * (len(colour_of) + 1) // group, (1, 1), group=group)
    width, base = panels.size if planes else (0, 0)
    size = max(width, NARROWEST * bool(lines)), base + ROW * len(lines)
    title = f"The first test sample of seed {scope.seeds[0]}"
    with saved_figure(stem, size, title=title, note=scope.note, arrange=False) as figure:
        for row, sample in enumerate(lines, 1):
            _curves(figure, size[1] - ROW * row + 0.5, sample, colour_of)
        if planes:
            _pictures(figure, panels, planes, list(colour_of))


def _curves(figure: Figure, bottom: float, sample: Sample, colour_of: dict[str, str]) -> None:
    pitch = (figure.get_figwidth() - LEGEND - RIGHT) / 3
    given, answers, errors = panels = [
        axes_in_inches(figure, LEFT + place * pitch, bottom, pitch - LEFT, CURVES)
        for place in range(3)
    ]
    ((name, x),) = sample.axes.items()
    titles = [f"Input: {sample.frames[0]}", f"Target: {sample.frames[1]}", "Prediction − target"]
    for axes, title in zip(panels, titles, strict=True):
        axes.set(xlabel=name, xlim=(x[0], x[-1]))
        axes.set_title(title, y=1)
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
    given.plot(x, sample.field, color="black", lw=1)
    answers.plot(x, sample.target, color="0.75", lw=2.8, label="Target")
    for label, colour in colour_of.items():
        if label in sample.predictions:
            depth, values = sample.predictions[label]
            answers.plot(x, values, color=colour, lw=1, label=f"{label}, depth {depth}")
            errors.plot(x, values - sample.target, color=colour, lw=1)
        else:
            answers.plot([], [], ls="", label=f"{label}: diverged")
    errors.legend(
        *answers.get_legend_handles_labels(),
        title=sample.dataset,
        title_fontproperties={"weight": "bold"},
        alignment="left",
        fontsize=8,
        loc="upper left",
        bbox_to_anchor=(1, 1.15),
    )


def _pictures(figure: Figure, panels: Panels, samples: list[Sample], labels: list[str]) -> None:
    """Each field is divided by a peak, so that one pair of colour bars serves every data set."""
    peaks = [colour_limit(abs(sample.target), 100) for sample in samples]
    misfits = [
        {
            label: abs(values - sample.target) / peak
            for label, (_, values) in sample.predictions.items()
        }
        for sample, peak in zip(samples, peaks, strict=True)
    ]
    limits = [error_limits(own.values()) for own in misfits if own] or [(0.01, 1)]
    fields = Colorizer(PRESSURE_MAP, Normalize(-1, 1))
    sizes = Colorizer(ERROR_MAP, LogNorm(np.min(limits), np.max(limits)))
    for place, (sample, peak, own) in enumerate(zip(samples, peaks, misfits, strict=True)):
        top = colour_limit(abs(sample.field), 100)
        given = sample.field / top, fields, f"{sample.frames[0]} (input)\npeak {top:.3g}"
        answers = [(sample.target / peak, fields, f"{sample.frames[1]}\npeak {peak:.3g}")]
        errors, blank = [], np.full(sample.target.shape, np.nan)
        for label in labels:
            depth, values = sample.predictions.get(label, (0, blank))
            answers += [
                (values / peak, fields, f"{label}\n{f'depth {depth}' if depth else 'diverged'}")
            ]
            errors += [(own.get(label, blank).clip(np.min(limits)), sizes, f"{label}\nerror")]
        rows = [[given, *answers, *errors]] if panels.group == 1 else [answers, [given, *errors]]
        across, down = (f"{name} / side" for name in sample.axes)
        spans = Span(across, 0, 1), Span(f"{sample.dataset}\n{down}", 0, 1)
        for row, pictures in enumerate(rows, place * panels.group):
            for column, (values, scale, title) in enumerate(pictures):
                axes = panels.draw(figure, row, column, values.T, scale, title, spans)
                axes.set_title(title, y=1, pad=2.5, size=7.5, linespacing=1)
    panels.colour_bar(
        figure, 0, 2, fields, "Field / peak (a prediction takes its target's)", "both"
    )
    bar = panels.colour_bar(figure, 1, 2, sizes, "|Prediction − target| / peak", "both")
    plain_log_ticks(bar.xaxis, most=5)
