"""Shards are named after the samples that they hold, so a data set can grow around them."""

import re
from pathlib import Path

SHARD_NAME = r"\d+-\d+"


def shard_names(count: int, size: int) -> list[str]:
    """Such as '000000-000999': the first and last sample of each shard."""
    return [f"{start:06}-{min(start + size, count) - 1:06}" for start in range(0, count, size)]


def shard_samples(name: str) -> range:
    first, last = map(int, name.split("-"))
    return range(first, last + 1)


def overlapping_shards(shard: Path) -> dict[Path, range]:
    """Other shards in the folder that share samples with this one, left by earlier configs."""
    own = shard_samples(shard.stem)
    siblings = {
        path: shard_samples(path.stem)
        for path in sorted(shard.parent.glob("*.zarr"))
        if path != shard and re.fullmatch(SHARD_NAME, path.stem)
    }
    return {
        path: held
        for path, held in siblings.items()
        if held.start < own.stop and own.start < held.stop
    }
