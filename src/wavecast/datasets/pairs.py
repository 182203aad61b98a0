"""A pool of trajectories, split at random, as pairs of consecutive frames."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.datasets.reading import CheckedArray
from wavecast.seeds import seed_sequence

# In the order of dealing. Not the config's, or an edit to that module would repeat every trial.
SPLITS = ("train", "validation", "test")


def random_split(sizes: Mapping[str, int], seed: int) -> dict[str, NDArray[np.intp]]:
    """Each split's rows of a pool that holds them all, in rising order."""
    ends = np.cumsum([sizes[split] for split in SPLITS])
    order = np.random.default_rng(seed_sequence(seed, "split")).permutation(ends[-1])
    return dict(zip(SPLITS, map(np.sort, np.split(order, ends[:-1])), strict=True))


def split_pool(
    pool: CheckedArray, sizes: Mapping[str, int], seed: int
) -> dict[str, "Trajectories"]:
    return {name: Trajectories(pool, rows) for name, rows in random_split(sizes, seed).items()}


class Trajectories:
    """Some rows of a stored (sample, frame, *grid), in rising order, read when they are sliced."""

    def __init__(self, array: CheckedArray, rows: NDArray[np.intp]):
        self._array, self._rows = array, rows
        self.shape, self.dtype = (len(rows), *array.shape[1:]), array.dtype
        self._last: tuple[slice, NDArray[Any]] | None = None

    def __getitem__(self, samples: slice) -> NDArray[Any]:
        # The two halves of a pair ask for the same samples in turn.
        if self._last is None or self._last[0] != samples:
            rows = self._rows[samples]
            files = rows // self._array.samples_per_file
            pieces = [
                self._array[piece[0] : piece[-1] + 1][piece - piece[0]]
                for piece in np.split(rows, np.flatnonzero(np.diff(files)) + 1)
            ]
            self._last = samples, np.concatenate(pieces)
        return self._last[1]

    def pairs(self) -> dict[str, "Frames"]:
        """All of a trajectory's pairs stay in its split."""
        return {"field": Frames(self, slice(None, -1)), "target": Frames(self, slice(1, None))}


class Frames:
    """All but one frame of each trajectory, as samples in their own right."""

    def __init__(self, trajectories: Trajectories, frames: slice):
        self._trajectories, self._frames = trajectories, frames
        count, stored, *grid = trajectories.shape
        self._steps = stored - 1
        self.shape, self.dtype = (count * self._steps, *grid), trajectories.dtype

    def __getitem__(self, samples: slice) -> NDArray[Any]:
        start, stop, _ = samples.indices(self.shape[0])
        first, skipped = divmod(start, self._steps)
        block = self._trajectories[first : -(-stop // self._steps)][:, self._frames]
        return block.reshape(-1, *self.shape[1:])[skipped : skipped + stop - start]
