"""The look that all figures share, and how they are saved."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib.style
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from wavecast.files import atomic_path
from wavecast.report.model_names import FIELD_MODEL_LABELS, MODEL_LABELS

if TYPE_CHECKING:  # a command that draws one picture should not wait for it
    import pandas as pd

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart, less its
# yellow, which white hides; then a grey and three darker colours of Paul Tol's. Shapes tell the
# models apart in grey print too.
PALETTE = [
    *("#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7", "#999999"),
    *("#882255", "#332288", "#666633"),
]
MARKERS = "osD^vPX<>*"
MOST_COLUMNS = 4
SETTINGS = {
    "text.parse_math": False,  # a name with two dollar signs is still a name
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "savefig.dpi": 150,
}
METADATA = {".pdf": {"CreationDate": None}}
LINE_INCHES = 0.17
CHARACTERS_PER_INCH = 14


@contextmanager
def saved_figure(
    stem: str | Path,
    size: tuple[float, float],
    *,
    title: str,
    note: str,
    arrange: bool = True,
    suffixes: Iterable[str] = (".png", ".pdf"),
) -> Iterator[Figure]:
    """Give a figure to draw on, then write it to stem.png and stem.pdf, or just one.

    Args:
        size: Width and height of the drawing in inches. The title and note go above it.
        arrange: Whether Matplotlib lays the axes out. If not, place them in inches from the
            lower left corner, with `figure.dpi_scale_trans`.
    """
    width, height = size
    title_lines, note_lines = (
        textwrap.wrap(text, int(width * CHARACTERS_PER_INCH)) for text in (title, note)
    )
    total = height + LINE_INCHES * (len(title_lines) + len(note_lines) + 1)
    with matplotlib.style.context(["default", SETTINGS]):
        figure = Figure(figsize=(width, total))
        if arrange:
            figure.set_layout_engine(
                "constrained", rect=(0, 0, 1, height / total), h_pad=0.08, w_pad=0.07
            )
        for row, line in enumerate(title_lines + note_lines, 1):
            look = {"weight": "bold"} if row <= len(title_lines) else {"color": "#A63F00"}
            figure.text(0.1 / width, 1 - LINE_INCHES * (row + 0.2) / total, line, look)
        yield figure
        for suffix in suffixes:
            with atomic_path(f"{stem}{suffix}") as temporary:
                figure.savefig(temporary, metadata=METADATA.get(suffix.lower()))
            figure.set_layout_engine("none")  # keep the layout just found


def colours(runs: "pd.DataFrame") -> dict[str, str]:
    """A colour for each label of `labels.labelled`. The package's models always get the same."""
    known = FIELD_MODEL_LABELS if runs["model"].isin(FIELD_MODEL_LABELS).any() else MODEL_LABELS
    fixed = dict(zip(known.values(), PALETTE, strict=False))
    labels = list(runs["label"].cat.categories)
    # An ablation's only form of a model, such as "FNO (relu)", takes the model's colour.
    for model, own in runs.drop_duplicates("label").groupby("model", observed=True)["label"]:
        if len(own) == 1 and model in known:
            fixed[own.iloc[0]] = fixed.pop(known[str(model)])
    unused = [colour for label, colour in fixed.items() if label not in labels]
    spare = cycle(PALETTE[len(fixed) :] + unused)
    return {label: fixed.get(label) or next(spare) for label in labels}


def looks(runs: "pd.DataFrame", **shared: Any) -> dict[str, dict[str, Any]]:
    """Each label's colour and the marker that goes with it, as arguments of `plot`."""
    return {
        label: {"color": colour, "marker": MARKERS[PALETTE.index(colour)], **shared}
        for label, colour in colours(runs).items()
    }


def panel_grid(panels: int) -> tuple[int, int]:
    """Rows and columns."""
    rows = -(-panels // MOST_COLUMNS)
    return rows, -(-panels // rows)


def positive_limits(values: Iterable[float], margin: float = 1.15) -> tuple[float, float]:
    """Limits of a logarithmic axis that holds every value that one can show."""
    shown = np.asarray(values, float)
    shown = shown[np.isfinite(shown) & (shown > 0)]
    return (shown.min() / margin, shown.max() * margin) if shown.size else (0.1, 1.0)


def plain_log_ticks(axis: Axis, most: int = 7) -> None:
    """Label a logarithmic axis, whose limits are set, with plain numbers such as 0.05."""
    low, high = sorted(axis.get_view_interval())
    if high < 5 * low:
        axis.set_major_locator(MaxNLocator(most - 2, steps=[1, 2, 5]))
    else:
        decades = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)))
        for steps in ([1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]):
            ticks = [tick for tick in np.outer(decades, steps).flat if low <= tick <= high]
            if len(ticks) <= most:
                break
        axis.set_major_locator(FixedLocator(ticks, nbins=most))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(FixedLocator([]))
