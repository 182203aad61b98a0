"""The first two principal components of a training trajectory; Li et al. (2018), §7.

With D's rows the snapshots less the last one, and H the matrix that centres them, an eigenvector u
of the small matrix H D Dᵀ H gives the component Dᵀ u / √λ. D is never held whole.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from wavecast.training.snapshots import VECTOR

type Doubles = NDArray[np.float64]

BLOCK_BYTES = 2**26
# A component whose variance is a smaller share of the first one's is rounding.
LEAST_VARIANCE = 1e-10


class Plane(NamedTuple):
    """Through the last snapshot. Lengths are Euclidean, in the units of the weights."""

    directions: NDArray[np.float32]  # (2, weights), orthonormal
    explained: Doubles  # (2,): their shares of the snapshots' variance
    path: Doubles  # (snapshots, 2): where each projects; the last is at (0, 0)
    off_plane: Doubles  # (snapshots,): how far each is from its projection


class NoPlane(ValueError):
    """The trajectory has fewer than two dimensions."""


def principal_plane(snapshots: Sequence[Path]) -> Plane:
    """The first snapshot's coordinates are at most 0, which fixes the directions' signs."""
    count = len(snapshots)
    gram = np.zeros((count, count))
    for block in _offsets(snapshots):
        gram += block @ block.T
    centred = gram - gram.mean(0) - gram.mean(1)[:, None] + gram.mean()
    variances, vectors = (array[..., ::-1] for array in np.linalg.eigh(centred))
    if count < 3 or variances[1] <= LEAST_VARIANCE * variances[0]:
        raise NoPlane("The weights stayed on one line, so they span no plane.")
    mixture = (vectors[:, :2] - vectors[:, :2].mean(0)) / np.sqrt(variances[:2])
    mixture *= np.where(gram[0] @ mixture > 0, -1, 1)
    path = gram @ mixture
    directions = [(mixture.T @ block).astype(np.float32) for block in _offsets(snapshots)]
    return Plane(
        np.concatenate(directions, axis=1),
        variances[:2] / np.trace(centred),
        path,
        np.sqrt(np.maximum(np.diag(gram) - (path**2).sum(1), 0)),
    )


def _offsets(snapshots: Sequence[Path]) -> Iterator[Doubles]:
    """D, some columns at a time. In float64 the differences of float32 weights lose nothing."""
    with safe_open(snapshots[-1], "np") as file:
        (size,) = file.get_slice(VECTOR).get_shape()
    width = min(size, max(1, BLOCK_BYTES // (8 * len(snapshots))))
    room = np.empty((len(snapshots), width))
    for start in range(0, size, width):
        stop = min(start + width, size)
        block = room[:, : stop - start]
        for row, snapshot in zip(block, snapshots, strict=True):
            # Opened for each block: pages read from a mapped file count as memory until it closes.
            with safe_open(snapshot, "np") as file:
                row[:] = file.get_slice(VECTOR)[start:stop]
        block[:-1] -= block[-1]
        block[-1] = 0
        yield block
