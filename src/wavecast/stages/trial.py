"""Train one model of a sweep, at one depth and learning rate, on one random split."""

from pathlib import Path
from typing import Any

from wavecast.stages.splits import open_splits
from wavecast.stages.train import train_on
from wavecast.training.field_task import FieldTask


def run(settings: dict[str, Any], *, pool: Path, weights: Path, history: Path, device: str) -> None:
    splits = open_splits(pool, settings, settings["recipe"]["seed"])
    train_on(
        weights.parent,
        settings,
        task=FieldTask(shape=splits["train"].shape[2:]),
        training=splits["train"].pairs(),
        validation=splits["validation"].pairs(),
        label="/".join(weights.parent.parts[-5:]),
        device=device,
        # A grid of rates is meant to hold some that are too high.
        may_diverge=True,
    )
