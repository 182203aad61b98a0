import tracemalloc
from itertools import pairwise

import dask
import numpy as np
import pytest

from wavecast.datasets import writing
from wavecast.datasets.assembly import assemble
from wavecast.datasets.format import Coordinate, DamagedDataError, Variable
from wavecast.datasets.reading import Store


def column(write, folder, name, values, edges):
    return [
        Store(write(folder / f"{name}{start}.zarr", start, **{name: values[start:stop]}))
        for start, stop in pairwise(edges)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_sharding_gives_the_same_data_set(tmp_path, write, values, seed):
    rng = np.random.default_rng(seed)
    arrays = {"u": values, "p": 1j * values}
    columns = [
        column(write, tmp_path, name, array, [0, *sorted(rng.permutation(10)[:3] + 1), 11])
        for name, array in arrays.items()
    ]
    assemble(tmp_path / "all.zarr", columns, {"whole": True})
    whole = Store(tmp_path / "all.zarr")
    for name, array in arrays.items():
        np.testing.assert_array_equal(whole[name][:], array, strict=True)
    assert list(whole.samples) == list(range(11))
    assert whole.settings == {"whole": True}
    assert whole.coordinates["x"].attrs == {"units": "m"}


def test_a_gap_between_shards_is_refused(tmp_path, write, values):
    shards = column(write, tmp_path, "u", values, [0, 3, 6, 11])
    with pytest.raises(ValueError, match="each of the samples 0-10 once"):
        assemble(tmp_path / "all.zarr", [shards[::2]], {})


def test_a_damaged_shard_is_named_and_nothing_is_written(tmp_path, write, values):
    shards = column(write, tmp_path, "u", values, [0, 6, 11])
    (tmp_path / "u6.zarr/u/c/1/0").unlink()
    with pytest.raises(DamagedDataError, match="u6.zarr: the u of sample 10"):
        assemble(tmp_path / "all.zarr", [shards], {})
    assert not (tmp_path / "all.zarr").exists()


def test_memory_is_a_small_part_of_the_data_set(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "CHUNKS_PER_FILE", 1)
    block = np.ones((64, 2**14), np.float32)
    shards = []
    for start in range(0, 1280, 64):
        coordinates = {
            "sample": Coordinate(np.arange(start, start + 64), {}),
            "x": Coordinate(np.arange(2**14, dtype=np.int16), {}),
        }
        variables = {"u": Variable(("x",), np.float32, {})}
        with writing.new_store(tmp_path / str(start), variables, coordinates, {}) as writers:
            writers["u"][:] = block
        shards.append(Store(tmp_path / str(start)))
    tracemalloc.start()
    with dask.config.set(num_workers=1):
        assemble(tmp_path / "all.zarr", [shards], {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(shards) * block.nbytes / 4
