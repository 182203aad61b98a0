import numpy as np
import pytest

from wavecast.datasets.pairs import Trajectories, random_split

SIZES = {"train": 30, "validation": 7, "test": 13}


class Stored:
    """Frame f of sample s holds 100 s + f."""

    samples_per_file, dtype, shape = 8, np.dtype("float32"), (50, 4, 2)

    def __init__(self):
        self.longest_read = 0

    def __getitem__(self, rows):
        self.longest_read = max(self.longest_read, rows.stop - rows.start)
        sample, frame, _ = np.indices(self.shape, self.dtype)
        return (100 * sample + frame)[rows]


def test_each_seed_deals_out_the_whole_pool_in_its_own_way():
    first, again, other = (random_split(SIZES, seed) for seed in (42, 42, 43))
    assert {name: len(rows) for name, rows in first.items()} == SIZES
    assert sorted(np.concatenate(list(first.values()))) == list(range(50))
    assert list(first["test"]) == list(again["test"]) != list(other["test"])


@pytest.mark.parametrize("block", [1, 4, 7, 100])
def test_pairs_are_the_consecutive_frames_of_the_splits_own_trajectories(block):
    rows, stored = random_split(SIZES, 0)["test"], Stored()
    pairs = Trajectories(stored, rows).pairs()
    assert pairs["field"].shape == pairs["target"].shape == (39, 2)
    field, target = (
        np.concatenate([pairs[name][start : start + block] for start in range(0, 39, block)])
        for name in ("field", "target")
    )
    assert list(field[:, 0]) == [100 * row + frame for row in rows for frame in range(3)]
    np.testing.assert_array_equal(target, field + 1)
    assert stored.longest_read <= stored.samples_per_file
