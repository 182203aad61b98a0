import numpy as np
import pytest
import xarray as xr

import wavecast
from wavecast.datasets.reading import Store
from wavecast.planning.checks import checked_config
from wavecast.planning.plan import Plan, for_shard
from wavecast.stages import assemble, solve, speeds

# No two sides, grids or spacings agree, so that a swapped axis shows.
SMALL = """
datasets:
  15hz: {extent: [300, 440], speed_grid: [12, 16], wavefield_grid: [5, 7], frequency: 4,
         sources: [[110, 30], [210, 333]], amplitude: [2, -1], samples: {train: 5}}
experiments: {helmholtz_15hz: {models: [fno], families: []}}
models: {fno: {modes: 2}}
"""


@pytest.fixture
def make(tmp_path, raw_config, monkeypatch):
    """Make a shard, and return its wavefields and the number of samples that the solver saw."""
    counts, real_solve = [], solve.solve

    def counting_solve(speed, **options):
        counts.append(len(speed))
        return real_solve(speed, **options)

    monkeypatch.setattr(solve, "solve", counting_solve)

    def make(name, *changes):
        counts.clear()
        make.plan = Plan(checked_config(raw_config(SMALL, *changes)))
        settings = make.plan.solve("15hz", "train")
        speed, shard = (tmp_path / folder / f"{name}.zarr" for folder in ("speeds", "wavefields"))
        speeds.run(for_shard(settings["speeds"], name), shard=speed)
        solve.run(for_shard(settings, name), speeds=speed, shard=shard)
        return Store(shard)["pressure"][:], sum(counts)

    return make


def test_a_survey_holds_the_solution_on_its_lines(make):
    lines = """
    experiments: {helmholtz_15hz: {models: [mean_field]}}
    datasets:
      15hz: {sources: {x: [0, 200], z: 20, count: 3}, receivers: {x: [60, 300], z: 50, count: 4}}
    """
    stored, _ = make("0-1", lines)
    expected = wavecast.solve(
        wavecast.sample_speeds(2, shape=(12, 16), stream=("training", "train")),
        spacing=(20, 40),
        frequency=4,
        sources=[(0, 20), (100, 20), (200, 20)],
        receivers=[(60, 50), (140, 50), (220, 50), (300, 50)],
    )
    np.testing.assert_allclose(stored, (2 - 1j) * expected[:, :, None], rtol=1e-5)


def test_a_data_set_holds_the_scaled_solution_at_its_coordinates(make, tmp_path):
    make("0-2"), make("3-4")
    shards = {name: sorted((tmp_path / name).iterdir()) for name in ("speeds", "wavefields")}
    assemble.run(make.plan.assemble("15hz", "train"), **shards, dataset=tmp_path / "all.zarr")
    data = xr.open_zarr(tmp_path / "all.zarr")

    speed = wavecast.sample_speeds(5, shape=(12, 16), stream=("training", "train"))
    np.testing.assert_array_equal(data.speed, speed)
    np.testing.assert_allclose(data.x, 20 * np.arange(16))
    np.testing.assert_allclose(data.z, 40 * np.arange(12))
    assert data.pressure.source_z.values.tolist() == [30, 333]
    assert (data.speed.units, data.x.units, data.receiver_z.units) == ("m/s", "m", "m")
    unit = wavecast.solve(
        speed, spacing=(20, 40), frequency=4, sources=[(110, 30), (210, 333)], receivers=[(50, 330)]
    )
    stored = data.pressure.sel(receiver_x=50, receiver_z=330)
    # Each is within the solver's tolerance of the truth; a swapped axis would err by about 1.
    np.testing.assert_allclose(stored, (2 - 1j) * unit[..., 0], rtol=1e-2)


def test_growing_a_partial_shard_solves_only_the_new_samples(make, tmp_path):
    before, _ = make("0-2")
    grown, solved = make("0-4")
    assert solved == 2
    np.testing.assert_array_equal(grown[:3], before)
    assert [path.name for path in (tmp_path / "wavefields").iterdir()] == ["0-4.zarr"]
    afresh, solved = make("0-4")
    assert solved == 5
    np.testing.assert_array_equal(grown, afresh)


def test_resharding_solves_nothing(make):
    before = np.concatenate([make("0-2")[0], make("3-5")[0]])
    after, solved = zip(make("0-1"), make("2-3"), make("4-5"), strict=True)
    assert solved == (0, 0, 0)
    np.testing.assert_array_equal(np.concatenate(after), before)


@pytest.mark.parametrize("change", ["datasets: {15hz: {frequency: 5}}", "speeds: {seed: 1}"])
def test_a_shard_with_other_settings_is_not_reused(make, change):
    make("0-2")
    assert make("0-4", change)[1] == 5


@pytest.mark.parametrize("file", ["pressure/c/0/0/0/0", "zarr.json"])
def test_a_damaged_shard_is_not_reused(make, tmp_path, file):
    make("0-2")
    (tmp_path / "wavefields/0-2.zarr" / file).write_bytes(b"")
    assert make("0-4")[1] == 5


def test_shards_with_other_settings_are_not_assembled(make, tmp_path):
    make("0-2"), make("3-4", "datasets: {15hz: {frequency: 5}}")
    shards = {name: sorted((tmp_path / name).iterdir()) for name in ("speeds", "wavefields")}
    with pytest.raises(ValueError, match="0-2.zarr is out of date.*other survey"):
        assemble.run(make.plan.assemble("15hz", "train"), **shards, dataset=tmp_path / "all.zarr")
