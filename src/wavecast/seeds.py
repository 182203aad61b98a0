"""Named random streams, so that no draw depends on the order in which work is done."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import numpy as np

from wavecast.arguments import checked_whole


def seed_sequence(seed: int, *path: str | int) -> np.random.SeedSequence:
    """The entropy of one stream, such as `seed_sequence(0, "family_3", "test", 17)`.

    Different paths give independent streams: ("ab", "c") is not ("a", "bc"), nor 1 "1".
    """
    digest = hashlib.sha256(json.dumps([seed, *path]).encode()).digest()
    return np.random.SeedSequence(np.frombuffer(digest, "<u4"))


def sample_seeds(
    count: int, seed: int, stream: Sequence[str], start: int, *, prefix: Sequence[str] = ()
) -> Iterator[np.random.SeedSequence]:
    """The entropy of each sample that a sampler's arguments select. They are checked at once."""
    count, start = checked_whole(count, "count", least=0), checked_whole(start, "start", least=0)
    seed = checked_whole(seed, "seed", least=0)
    if not isinstance(stream, tuple | list) or not all(isinstance(name, str) for name in stream):
        raise ValueError(f"stream must be a tuple of names, like ('train',), but is {stream!r}.")
    return (seed_sequence(seed, *prefix, *stream, index) for index in range(start, start + count))
