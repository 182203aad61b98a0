import numpy as np
import pytest

from wavecast.datasets import writing
from wavecast.datasets.format import Coordinate, Variable


@pytest.fixture
def write(monkeypatch):
    """Write (sample, x) arrays, with 2 float32 samples a chunk and 4 a file."""
    monkeypatch.setattr(writing, "CHUNK_BYTES", 2 * 5 * 4)
    monkeypatch.setattr(writing, "CHUNKS_PER_FILE", 2)

    def write(path, start=0, **arrays):
        count = len(next(iter(arrays.values())))
        variables = {name: Variable(("x",), a.dtype, {"units": "u"}) for name, a in arrays.items()}
        coordinates = {
            "sample": Coordinate(np.arange(start, start + count), {}),
            "x": Coordinate(10.0 * np.arange(5), {"units": "m"}),
        }
        with writing.new_store(path, variables, coordinates, {"seed": 3}) as writers:
            for name, array in arrays.items():
                writers[name][:] = array
        return path

    return write


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(11, 5)).astype(np.float32)
