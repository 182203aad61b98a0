"""Draw the training curves."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.figures.curves import LOSSES, plot_training_curves


def run(settings: dict[str, Any], *, histories: list[Path], files: list[Path]) -> None:
    # A run is labelled by its first learning rate, which replaces that of each epoch here.
    runs = zip(histories, settings["runs"], strict=True)
    losses = pd.concat(pd.read_csv(file).assign(**columns) for file, columns in runs)
    losses = losses.astype(dict.fromkeys(["epoch", *LOSSES], float))  # An empty file has no types.
    plot_training_curves(losses, files[0].with_suffix(""), note=settings["note"])
