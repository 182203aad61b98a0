import json

import numpy as np
import pytest

from wavecast.config import ConfigError
from wavecast.datasets.reading import Store
from wavecast.fields.geology import sample_geology
from wavecast.planning.plan import for_shard
from wavecast.stages import geology, windows


@pytest.fixture
def plan_of(plan_of, tmp_path, monkeypatch):
    """With an entry `mine`, and a file of 1300 × 1270 m at 10 m."""
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.full((128, 131), 2000.0))
    return lambda entry, *changes: plan_of(f"families: {{mine: {entry}}}", *changes)


def job_of(plan, part):
    settings = for_shard(plan.speeds(**plan.stream("15hz", part)), "000001-000002")
    return json.loads(json.dumps(settings))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{file: b.npy}", "families.mine: Cannot read b.npy: there is no such file"),
        ("{file: a.npy}", "Give spacing"),
        ("{file: a.npy, spacing: 5}", "1270 × 1270 m does not fit in the 650 × 635 m"),
        ("{file: a.npy, spacing: 10, units: ft/s}", "shortest waves of families.mine"),
        ("{file: a.npy, window: 3}", "mine.window is 3, but must be [width, depth]"),
        ("{file: a.npy, spaceing: 3}", "spaceing is not a setting"),
        ("{geology: salt, smoothness: 1}", "smoothness is not a setting of this kind"),
        ("{geology: dome}", "must be 'layers', 'faults' or 'salt'"),
    ],
)
def test_a_fault_comes_before_any_job(plan_of, entry, message):
    with pytest.raises(ConfigError) as caught:
        plan_of(entry, "datasets: {15hz: {frequency: 16}}")
    assert message in str(caught.value)


def test_the_water_must_be_resolved(plan_of):
    only = "{experiments: {helmholtz_15hz: {families: [mine]}}, datasets: {15hz: {frequency: 40}}}"
    with pytest.raises(ConfigError, match="families.mine are 37.5 m long"):
        plan_of(
            "{geology: layers}", only, "training_families: {training: {speed_range: [3e3, 4e3]}}"
        )


def test_a_file_is_needed_only_where_it_is_scored(plan_of):
    plan = plan_of("{file: b.npy}", "experiments: {helmholtz_15hz: {families: [family_1]}}")
    assert ("15hz", "mine") not in plan.parts()


def test_a_small_file_gives_each_window_once(plan_of):
    assert plan_of("{file: a.npy, spacing: 10}").count("15hz", "mine") == 4
    assert plan_of("{file: a.npy, spacing: 5, window: whole}").count("15hz", "mine") == 1
    assert plan_of("{file: a.npy, spacing: 40}").count("15hz", "mine") == 100


def test_matern_settings_are_those_of_stored_data_sets(plan_of):
    assert job_of(plan_of("{geology: salt}"), "family_2")["law"] == {
        **{"lengths": [0.1, 0.2], "smoothness": 1, "speed_range": [1500, 5000]},
        **{"seed": 0, "convention": "published", "shape": [128, 128]},
        "stream": ["family_2", "ood"],
    }


def test_geology_can_be_trained_on_at_the_domains_size(plan_of, tmp_path):
    plan = plan_of(
        "{geology: salt}",
        "training_families: {beds: {geology: faults}}",
        "datasets: {15hz: {family: beds, extent: [1270.5, 900]}}",
    )
    geology.run(job_of(plan, "train"), shard=tmp_path / "shard")
    expected = sample_geology(3, "faults", extent=(1270.5, 900), stream=("beds", "train"))
    np.testing.assert_array_equal(Store(tmp_path / "shard")["speed"][:], expected[1:])


def test_a_file_that_changes_during_the_run_stops_its_job(plan_of, tmp_path):
    settings = job_of(plan_of("{file: a.npy, spacing: 10}"), "mine")
    np.save("a.npy", np.full((128, 131), 2001.0))
    with pytest.raises(ValueError, match="changed since this run began"):
        windows.run(settings, shard=tmp_path / "shard")
