"""Train one model of a sweep, at one depth and learning rate, on one random split."""

from pathlib import Path
from typing import Any

from wavecast.datasets.pairs import split_pool
from wavecast.datasets.reading import Store
from wavecast.stages.train import train_on
from wavecast.training.field_task import FieldTask


def run(settings: dict[str, Any], *, pool: Path, weights: Path, history: Path, device: str) -> None:
    store = Store(pool, settings["data"])
    splits = split_pool(store["field"], settings["sizes"], settings["recipe"]["seed"])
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
