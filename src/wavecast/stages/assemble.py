"""Join a split's shards of speeds and wavefields into one data set."""

from pathlib import Path
from typing import Any

from wavecast.datasets.assembly import assemble
from wavecast.datasets.reading import Store


def run(
    settings: dict[str, Any], *, speeds: list[Path], wavefields: list[Path], dataset: Path
) -> None:
    speed_shards, wavefield_shards = list(map(Store, speeds)), list(map(Store, wavefields))
    for shard in speed_shards:
        shard.require(settings["solve"]["speeds"])
    for shard in wavefield_shards:
        shard.require(settings["solve"])
    # The wavefields come last, so their coordinates in metres replace the speeds' fractions.
    assemble(dataset, [speed_shards, wavefield_shards], settings)
