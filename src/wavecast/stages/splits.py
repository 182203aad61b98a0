"""A seed's splits of a stored pool."""

from pathlib import Path
from typing import Any

from wavecast.datasets.pairs import Trajectories, random_split
from wavecast.datasets.reading import Store


def open_splits(pool: Path, settings: dict[str, Any], seed: int) -> dict[str, Trajectories]:
    store = Store(pool)
    store.require(settings["data"])
    splits = random_split(settings["sizes"], seed)
    return {name: Trajectories(store["field"], rows) for name, rows in splits.items()}
