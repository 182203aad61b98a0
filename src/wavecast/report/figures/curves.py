"""Training curves."""

from pathlib import Path

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from wavecast.report.figures.style import looks, plain_log_ticks, positive_limits, saved_figure
from wavecast.report.labels import SETUP_COLUMNS, labelled

LOSSES = {"train_loss": "Training", "validation_loss": "Validation"}
MARKERS_PER_LINE = 10


def plot_training_curves(histories: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    """Training and validation loss against epoch: a line for each run, a colour for each model.

    Args:
        histories: A row for each run and epoch: `model`, `seed`, `epoch`, `train_loss`,
            `validation_loss`, and whichever of `labels.SETUP_COLUMNS` tell runs apart.
        stem: The path less its suffix; .png and .pdf are added.
        note: A sentence shown under the title, such as how the run was reduced.
    """
    others = [name for name in SETUP_COLUMNS if name in histories and name != "learning_rate"]
    histories = histories[
        histories.groupby(others, dropna=False)["train_loss"].transform("count") > 0
    ]
    if histories.empty:
        with saved_figure(stem, (7.5, 0.1), title="No model took a step", note=note, arrange=False):
            return
    # A history's learning rate follows the schedule, and must not cut one run into several.
    if not histories.duplicated([*others, "seed", "epoch"]).any():
        histories = histories.drop(columns="learning_rate", errors="ignore")
    histories = labelled(histories).sort_values("epoch")
    look_of = looks(histories, ms=3.5, lw=0.9)
    limits = positive_limits(histories[list(LOSSES)].to_numpy().ravel(), margin=1.05)
    size = 7.5 + 0.075 * max(map(len, look_of)), max(3.4, 0.22 * len(look_of))
    with saved_figure(stem, size, title="Loss during training, a line a run", note=note) as figure:
        panels = figure.subplots(1, len(LOSSES), sharex=True, sharey=True)
        for axes, (loss, title) in zip(panels, LOSSES.items(), strict=True):
            axes.set(title=title, xlabel="Epoch", yscale="log", ylim=limits)
            for label, runs in histories.groupby("label"):
                # Not every epoch is validated, and a gap would break the line.
                for index, (_, run) in enumerate(runs.dropna(subset=loss).groupby("seed")):
                    stride = -(-len(run) // MARKERS_PER_LINE)
                    marked = slice(0) if index else stride
                    axes.plot(run["epoch"], run[loss], markevery=marked, **look_of[label])
            axes.grid()
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
            plain_log_ticks(axes.yaxis, most=9)
        panels[0].set_ylabel("Loss")
        key = [Line2D([], [], **look) for look in look_of.values()]
        panels[-1].legend(key, list(look_of), loc="upper left", bbox_to_anchor=(1, 1))
