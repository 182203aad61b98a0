"""Join a split's shards of speeds and wavefields into one data set."""

from pathlib import Path
from typing import Any

from wavecast.datasets.assembly import assemble
from wavecast.datasets.reading import Store


def run(
    settings: dict[str, Any], *, speeds: list[Path], wavefields: list[Path], dataset: Path
) -> None:
    speed_shards = [Store(path, settings["solve"]["speeds"]) for path in speeds]
    wavefield_shards = [Store(path, settings["solve"]) for path in wavefields]
    # The wavefields come last, so their coordinates in metres replace the speeds' fractions.
    assemble(dataset, [speed_shards, wavefield_shards], settings)
