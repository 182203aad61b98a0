"""Named random streams, so that no draw depends on the order in which work is done."""

import hashlib
import json

import numpy as np


def seed_sequence(seed: int, *path: str | int) -> np.random.SeedSequence:
    """The entropy of one stream, such as `seed_sequence(0, "family_3", "test", 17)`.

    Different paths give independent streams: ("ab", "c") is not ("a", "bc"), nor 1 "1".
    """
    digest = hashlib.sha256(json.dumps([seed, *path]).encode()).digest()
    return np.random.SeedSequence(np.frombuffer(digest, "<u4"))
