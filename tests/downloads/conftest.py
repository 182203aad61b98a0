"""Small files in the published layouts. Each value spells out its own sample, frame and point."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from scipy.io import savemat

from wavecast.config import parse_config
from wavecast.datasets.reading import Store
from wavecast.planning.field_data import FieldData
from wavecast.planning.plan import for_shard
from wavecast.stages import file_solutions

MAT_7_3_HEADER = b"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .".ljust(124) + b"\x00\x02IM"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def numbered():
    """1, 2, 3 …, which float32 holds exactly."""
    return lambda *shape: 1 + np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


@pytest.fixture
def write():
    """The arrays of a MAT file are given as MATLAB shows them."""

    def write_file(name, arrays, format="hdf5", **options):
        if format == "mat5":
            savemat(name, arrays, appendmat=False, **options)
            return
        with h5py.File(name, "w", userblock_size=512 * (format == "mat7.3")) as file:
            for key, values in arrays.items():
                stored = values if format == "hdf5" else np.atleast_2d(values).T
                file.create_dataset(key, data=stored, **(options if stored.ndim > 2 else {}))
        if format == "mat7.3":
            with Path(name).open("r+b") as file:
                file.write(MAT_7_3_HEADER)

    return write_file


@pytest.fixture
def planned(default_config, merged):
    """An entry of the default config, or a new one, with five samples in shards of three."""

    def plan(name, *changes):
        entry = {"samples": {"train": 3, "validation": 1, "test": 1}}
        entry = merged(entry, *map(yaml.safe_load, changes))
        preset = {"field_datasets": {name: entry}, "compute": {"shard_size": 3}}
        return FieldData(parse_config(merged(default_config, preset)), name)

    return plan


@pytest.fixture
def copied(tmp_path):
    """Run an entry's jobs, for its trajectories and its last shard."""

    def copy(data):
        stores = []
        for name in data.shards:
            shard = tmp_path / f"{name}.zarr"
            file_solutions.run(for_shard(data.shard(), name), shard=shard, file=data.file.path)
            stores.append(Store(shard))
        field = np.concatenate([store["field"][:] for store in stores])
        assert field.shape == (data.entry.samples.pool, data.frames, *data.shape)
        return field, stores[-1]

    return copy
