import numpy as np
import pytest

from wavecast.velocity import read_velocity


@pytest.fixture
def speed():
    """Neither square nor symmetric, in whole m/s, which every format holds exactly."""
    return np.random.default_rng(0).integers(1500, 4800, (5, 7)).astype(np.float32)


@pytest.fixture
def reads(speed):
    """Assert that a file gives `speed`, and return the model."""

    def check(path, steps=None, **options):
        model = read_velocity(path, **options)
        np.testing.assert_allclose(model, speed, rtol=1e-6)
        assert model.dims == ("z", "x")
        if steps:
            assert (float(model.x[1]), float(model.z[1])) == pytest.approx(steps)
        return model

    return check


@pytest.fixture
def refuses():
    def check(path, message, **options):
        with pytest.raises(ValueError, match=message):
            read_velocity(path, **options)

    return check


@pytest.fixture
def cut():
    def shorten(path, by):
        path.write_bytes(path.read_bytes()[:-by])
        return path

    return shorten
