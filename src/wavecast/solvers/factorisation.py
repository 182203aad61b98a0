"""Factorising a system into memory that is used again."""

import threading
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import aligned_empty, padded
from wavecast.solvers.condensation import buffer_sizes
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.elimination import Factors, eliminate
from wavecast.solvers.system import System

KEPT_BYTES = 32 * 2**20


class Workspace(threading.local):
    """Each thread's memory for factors, kept between samples: fresh pages cost more than sums."""

    def __init__(self) -> None:
        self._bytes = aligned_empty((0,), np.uint8)

    def take(self, counts: Sequence[int], dtype: type[np.floating]) -> list[NDArray[Any]]:
        """Arrays of these lengths, valid until the next call."""
        size = np.dtype(dtype).itemsize
        ends = list(accumulate(padded(count) * size for count in counts))
        if ends[-1] > len(self._bytes):
            self.release_if_large()
            self._bytes = aligned_empty((ends[-1],), np.uint8)
        return [self._bytes[start:end].view(dtype) for start, end in pairwise([0, *ends])]

    def release_if_large(self) -> None:
        if len(self._bytes) > KEPT_BYTES:
            self._bytes = aligned_empty((0,), np.uint8)


def factorise(shared: Discretisation, system: System, workspace: Workspace) -> Factors:
    """A = Uᵀ D U. It lives in the workspace, so the next one made there replaces it."""
    tree, (rows, columns) = shared.dissection, shared.mesh.shape
    element_work, element_rows = buffer_sizes(shared.tables)
    sizes = tree.factor_numbers, element_rows, 2 * rows * columns, tree.front_numbers, element_work
    factors = Factors(tree, shared.tables, *workspace.take(sizes, shared.dtype))
    # Entries of A are of order 1. This floor balances the change to A against the rounding
    # errors that a small pivot magnifies.
    smallest_pivot = np.finfo(shared.dtype).eps ** 0.5 / 10
    eliminate(factors, system, shared.mesh.edge_slots, smallest_pivot)
    return factors
