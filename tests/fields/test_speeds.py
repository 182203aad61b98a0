import hashlib
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from wavecast import sample_speeds
from wavecast.fields.embedding import embed
from wavecast.report.published import TABLES


def semivariances(fields, lag_z, lag_x):
    """Half the mean squared difference at one lag, for each sample."""
    nz, nx = fields.shape[1:]
    differences = fields[:, lag_z:, lag_x:] - fields[:, : nz - lag_z, : nx - lag_x]
    return (differences**2).mean(axis=(1, 2), dtype=float) / 2


def assert_mean_is(values, expected):
    standard_error = values.std() / np.sqrt(len(values))
    assert abs(values.mean() - expected) < 4.5 * standard_error


@pytest.mark.parametrize("name", TABLES)
def test_samples_of_every_family_have_the_right_variogram(name, bessel_variogram):
    settings = {"lengths": TABLES[name].lengths, "smoothness": TABLES[name].smoothness}
    fields = sample_speeds(500, speed_range=None, stream=(name,), **settings)
    expected = bessel_variogram((128, 128), **settings)
    for lag in [(0, 1), (1, 0), (1, 1), (0, 8), (8, 0), (20, 30), (0, 127), (127, 0), (127, 127)]:
        assert_mean_is(semivariances(fields, *lag), expected[lag])
    assert_mean_is(fields.mean(axis=(1, 2)), 0)
    assert_mean_is((fields**2).mean(axis=(1, 2)), 1)


@pytest.mark.parametrize(("convention", "rate"), [("published", 2**0.5), ("equation_14", 1.0)])
def test_lengths_are_x_then_z_in_fractions_of_each_side(convention, rate):
    settings = {"shape": (21, 61), "lengths": (0.1, 0.5), "smoothness": 0.5, "speed_range": None}
    fields = sample_speeds(1000, convention=convention, **settings)
    assert fields.shape == (1000, 21, 61)
    # With ν = ½ the covariance is exp(−rate · r), and the lengths are 6 cells in x and 10 in z.
    assert_mean_is(semivariances(fields, 0, 1), 1 - np.exp(-rate / 6))
    assert_mean_is(semivariances(fields, 1, 0), 1 - np.exp(-rate / 10))


def test_rounding_does_not_roughen_the_smoothest_family(bessel_variogram):
    # Second differences along z are 1e-7 of the variance: far more telling than the variogram.
    settings = {"lengths": (0.25, 0.75), "smoothness": 3.5}
    fields = sample_speeds(300, speed_range=None, **settings).astype(float)
    variogram = bessel_variogram((128, 128), **settings)[:, 0]
    squares = (np.diff(fields, 2, axis=1) ** 2).mean(axis=(1, 2))
    assert_mean_is(squares, 8 * variogram[1] - 2 * variogram[2])


@pytest.mark.parametrize("smoothness", [1e-320, 1e-3, 500, 1e300])
def test_extreme_smoothness_gives_finite_speeds(smoothness):
    assert np.isfinite(sample_speeds(1, shape=(16, 24), smoothness=smoothness)).all()


@pytest.mark.parametrize("ends", [(1500, 5000), (2000.0, 3500.0), (343.2, 5999.9), (1.5, 4.7)])
def test_each_sample_is_its_field_stretched_exactly_over_the_range(ends):
    speeds = sample_speeds(200, shape=(12, 17), speed_range=ends)
    assert speeds.dtype == np.float32
    assert (speeds.min(axis=(1, 2)) == np.float32(ends[0])).all()
    assert (speeds.max(axis=(1, 2)) == np.float32(ends[1])).all()
    for speed, field in zip(
        speeds, sample_speeds(200, shape=(12, 17), speed_range=None), strict=True
    ):
        np.testing.assert_allclose(speed, np.interp(field, (field.min(), field.max()), ends), 1e-6)


def test_a_sample_does_not_depend_on_sharding():
    whole = sample_speeds(9, seed=4)

    def shard(start, count):
        return sample_speeds(count, seed=np.int64(4), start=start)

    with ThreadPoolExecutor(3) as pool:
        shards = list(pool.map(shard, [0, 1, 1, 4], [1, 0, 3, 5]))
    np.testing.assert_array_equal(np.concatenate(shards), whole)


@pytest.mark.parametrize("threads", ["1", "4"])
def test_a_sample_does_not_depend_on_the_process_or_its_threads(threads):
    script = (
        "import hashlib, wavecast\n"
        "print(hashlib.sha256(wavecast.sample_speeds(2, stream=('a',))).hexdigest())"
    )
    names = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONHASHSEED"]
    environment = os.environ | dict.fromkeys(names, threads)
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == hashlib.sha256(sample_speeds(2, stream=("a",))).hexdigest()


def test_seeds_streams_and_indices_are_independent():
    choices = [{}, {"seed": 1}, {"stream": ("train",)}, {"stream": ("test",)}]
    noise = [sample_speeds(2, lengths=(1e-4, 1e-4), **choice) for choice in choices]
    correlations = np.corrcoef(np.reshape(noise, (8, -1)))
    np.testing.assert_allclose(correlations, np.eye(8), atol=5 / 128)


@pytest.mark.parametrize(("count", "side"), [(300, 128), (2, 1280)])
def test_working_memory_is_a_few_fields(count, side):
    embed.cache_clear()
    tracemalloc.start()
    speeds = sample_speeds(count, shape=(side, side), lengths=(0.25, 0.75), smoothness=0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < speeds.nbytes + 12 * speeds[0].nbytes + 3e6


BAD_ARGUMENTS = {
    "count": [-1, 2.5, True, "3", 10**15],
    "start": [-1, 0.5],
    "seed": [-1, None, 1.5],
    "shape": [128, (128,), (1, 128), (8.0, 8), "ab", (10**8, 10**8)],
    "lengths": [0.1, (0, 0.1), (0.1, -1), (np.nan, 0.1), (np.inf, 1), ("a", "b"), (1, 1, 1)],
    "smoothness": [0, -1, np.nan, np.inf, None, (1, 2)],
    "speed_range": [1500, (5000, 1500), (1500, 1500), (0, 5000), (1500, np.inf), (1, 1e300)],
    "convention": ["paper", None, []],
    "stream": ["train", (1,), None],
}


@pytest.mark.parametrize(
    ("name", "value"), [(name, value) for name in BAD_ARGUMENTS for value in BAD_ARGUMENTS[name]]
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        sample_speeds(**{"count": 1, name: value})
