"""Draw one shard of geological wave speeds."""

from pathlib import Path
from typing import Any

from wavecast.fields.geology import sample_geology
from wavecast.stages.speed_shards import write_speeds


def run(settings: dict[str, Any], *, shard: Path) -> None:
    law = settings["law"]
    write_speeds(shard, settings, lambda some: sample_geology(len(some), start=some.start, **law))
