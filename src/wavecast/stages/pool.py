"""Join the shards of a data set of fields."""

from pathlib import Path
from typing import Any

from wavecast.datasets.assembly import assemble
from wavecast.datasets.reading import Store


def run(settings: dict[str, Any], *, shards: list[Path], pool: Path) -> None:
    assemble(pool, [[Store(path, settings["shards"]) for path in shards]], settings)
