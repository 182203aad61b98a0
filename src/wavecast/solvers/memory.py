"""What a solve will need, and whether it fits, known before anything large is allocated."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wavecast.machine import available_bytes
from wavecast.solvers.mesh import Mesh
from wavecast.solvers.problem import SOURCE_GROUP, Problem

# Below this, asking the system costs more than it could save.
SURELY_AVAILABLE = 2**25


class TooLarge(ValueError, MemoryError):
    """The problem does not fit in memory."""


def working_bytes(
    problem: Problem, mesh: Mesh, cell_points: int, dtype: type[np.floating]
) -> float:
    """The peak for one medium: factors, the tree of fronts, grids and a group of sources."""
    steps = mesh.scheme.steps
    down, across = (float(a.before + a.elements * steps + a.after) for a in (mesh.z, mesh.x))
    sources = min(len(problem.sources), SOURCE_GROUP)
    factors = (steps + 1) ** 2 + 22 * math.log2(1 + min(down, across) / steps)
    numbers = down * across * (factors + 70 + 8 * sources)
    # A layer's unknowns have complex factors, and their blocks are stored.
    numbers += (down * across - float(mesh.z.elements) * mesh.x.elements * steps**2) * 4 * factors
    numbers += math.prod(problem.shape) * (cell_points**2 + 8)
    receivers = problem.receiver_count * (200 + 64 * sources)
    return numbers * np.dtype(dtype).itemsize + 200 * down * across + receivers


def require(needed: float, what: str, advice: str) -> None:
    if needed > SURELY_AVAILABLE and needed > (free := available_bytes()):
        raise TooLarge(
            f"The problem is too large for memory: {what} needs about {needed / 1e9:,.1f} GB, "
            f"and {free / 1e9:,.1f} GB is free. {advice}"
        )


class _Reservations:
    """Makes threads take turns when their solves would not fit in memory together."""

    def __init__(self) -> None:
        self._changed, self._held = threading.Condition(), 0

    @contextmanager
    def __call__(self, needed: float, what: str, advice: str) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(
                lambda: not self._held or needed + self._held <= available_bytes()
            )
            require(needed, what, advice)
            self._held += (share := int(needed) if needed > SURELY_AVAILABLE else 0)
        try:
            yield
        finally:
            with self._changed:
                self._held -= share
                self._changed.notify_all()


reserved = _Reservations()
