"""Python's garbage collector, kept from slowing a start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# New objects between two searches. Importing torch and Numba makes under half as many.
PATIENCE = 10**6


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Imports make little garbage, and searching them for it is a third of their time."""
    usual = gc.get_threshold()
    if usual[0] == PATIENCE:  # Another thread began first, and puts it back.
        yield
        return
    gc.set_threshold(PATIENCE)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
