"""Draw one shard of geological wave speeds."""

from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from wavecast.fields.geology import sample_geology
from wavecast.stages.sized_speeds import write_speeds


def run(settings: dict[str, Any], *, shard: Path) -> None:
    samples = range(*settings["samples"])

    def draw(rows: slice) -> ArrayLike:
        return sample_geology(len(samples[rows]), start=samples[rows][0], **settings["law"])

    write_speeds(shard, settings, draw)
