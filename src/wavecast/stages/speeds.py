"""Draw one shard of wave speeds."""

from pathlib import Path
from typing import Any

from wavecast.fields import sample_speeds
from wavecast.stages.speed_shards import write_speeds


def run(settings: dict[str, Any], *, shard: Path) -> None:
    law = settings["law"]
    write_speeds(shard, settings, lambda some: sample_speeds(len(some), start=some.start, **law))
