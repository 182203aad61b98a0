"""Data sets that are cut from users' files."""

import json
from itertools import combinations

import numpy as np
import pytest

from wavecast.config import ConfigError
from wavecast.datasets.reading import Store
from wavecast.planning.bounds import BoundJobs
from wavecast.planning.captions import exhibits_of
from wavecast.planning.plan import for_shard
from wavecast.planning.reports import Report, reports_of, study_errors
from wavecast.stages import windows

# A window has 5 × 5 nodes, and every node of the two files has a speed of its own.
SMALL = """
datasets:
  15hz:
    family: own
    samples: {train: 20, validation: 6, test: 6, per_family: 5}
    extent: [400, 400]
    speed_grid: [5, 5]
    sources: [[200, 10]]
experiments: {helmholtz_15hz: {models: [fno], seeds: [1], families: []}}
"""
FILES = [2000 + np.arange(7 * 30.0).reshape(7, 30), 3000 + np.arange(6 * 20.0).reshape(6, 20)]
ONE = "{file: a.npy, spacing: 100}"


@pytest.fixture
def plan_of(plan_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, values in zip("ab", FILES, strict=True):
        np.save(f"{name}.npy", values)
    return lambda family, *changes: plan_of(
        SMALL, f"training_families: {{own: {family}}}", *changes
    )


def stored(plan, part, folder, shard=None):
    shard = shard or f"0-{plan.count('15hz', part) - 1}"
    settings = for_shard(plan.speeds(**plan.stream("15hz", part)), shard)
    windows.run(json.loads(json.dumps(settings)), shard=folder / f"{part}{shard}")
    return {name: array[:] for name, array in Store(folder / f"{part}{shard}").items()}


def scoring(family):
    return f"families: {{mine: {family}}}", "experiments: {helmholtz_15hz: {families: [mine]}}"


def test_no_node_lies_in_two_splits_even_when_every_window_is_taken(plan_of, tmp_path):
    family = """{mirror: true, files: [
        {file: a.npy, spacing: 100}, {file: b.npy, spacing: 100, splits: [test, train]}]}"""
    # a has 16 columns in which a window can begin and 3 rows; b has 12 and 2.
    every = "datasets: {15hz: {samples: {train: 102, validation: 12, test: 15}}}"
    held_out = scoring("{file: a.npy, spacing: 100, x_range: [2300, 2900]}")
    plan, nodes = plan_of(family, every, *held_out), {}
    for part in ("train", "validation", "test", "mine"):
        data, nodes[part] = stored(plan, part, tmp_path), set()
        keys = ("window_file", "window_x", "window_z", "window_mirrored")
        positions = list(zip(*(data[key].tolist() for key in keys), strict=True))
        assert len(set(positions)) == len(positions)
        assert data["window_mirrored"].mean() == (0.5 if part == "train" else 0)
        for speed, (file, x, z, mirrored) in zip(data["speed"], positions, strict=True):
            crop = FILES[file][round(z / 100) :, round(x / 100) :][:5, :5]
            np.testing.assert_array_equal(speed, crop[:, ::-1] if mirrored else crop)
            nodes[part] |= set(crop.flat)
    for first, second in combinations(nodes, 2):
        assert {first, second} == {"test", "mine"} or not nodes[first] & nodes[second]
    assert set().union(*nodes.values()) == {*FILES[0].flat, *FILES[1].flat}
    with pytest.raises(ConfigError, match="samples.train is 103, but .* only 102 distinct"):
        plan_of(family, every, "datasets: {15hz: {samples: {train: 103}}}")


def test_a_window_depends_on_neither_the_shard_nor_the_number_of_samples(plan_of, tmp_path):
    few, more = plan_of(ONE), plan_of(ONE, "datasets: {15hz: {samples: {train: 30}}}")
    assert few.solve("15hz", "train") == more.solve("15hz", "train")
    whole, part = stored(few, "train", tmp_path), stored(more, "train", tmp_path, "15-29")
    np.testing.assert_array_equal(whole["speed"][15:], part["speed"][:5])


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        (
            "{file: a.npy, spacing: 100, x_range: [0, 1300]}",
            (),
            "need 1400 m, but a.npy gives 1300",
        ),
        ("{file: a.npy, spacing: 100, gap: 900}", (), "need 3000 m, but a.npy gives 2900 m"),
        ("{file: a.npy, spacing: 100, window: whole}", (), "3 regions, each as wide as a window"),
        (ONE, ["datasets: {15hz: {samples: {train: 99}}}"], "give the family mirror: true"),
        (ONE, ["datasets: {15hz: {samples: {test: 99}}}"], "samples.test is 99, but"),
        ("{file: a.npy, mirorr: true}", (), "mirorr is not a setting"),
        ("{file: a.npy, shares: {trian: 1}}", (), "trian is not a setting"),
        ("{files: [{file: a.npy, split: test}]}", (), "split is not a setting"),
        ("{files: [{file: a.npy, splits: [train, test]}]}", (), "a file with validation among"),
        ("{files: [a.npy]}", (), "must be a section of keys and values"),
        ("{file: c.npy}", (), "training_families.own: Cannot read c.npy"),
        (
            "{files: [{file: a.npy, spacing: 100}, {file: ./a.npy, spacing: 100, splits: [test]}]}",
            (),
            "The test split of 15hz reaches x = 0 to 2900 m",
        ),
        (
            ONE,
            scoring(ONE),
            "x_range outside the training's, such as the test split's [2300, 2900]",
        ),
        (ONE, scoring("{file: a.npy, spacing: 100, x_range: [2200, 2900]}"), "validates on x ="),
        (ONE, scoring("{file: a.npy, spacing: 100, units: ft/s}"), "families.mine reaches"),
        (ONE, scoring("{file: copy.npy, spacing: 200}"), "families.mine reaches"),
        (ONE, scoring("{file: rounded.txt, spacing: 100}"), "families.mine reaches"),
    ],
)
def test_a_fault_or_a_leak_is_refused_before_any_job(plan_of, family, changes, message):
    np.save("copy.npy", FILES[0])
    np.savetxt("rounded.txt", FILES[0] / 1000, fmt="%.2f")
    with pytest.raises(ConfigError) as caught:
        plan_of(family, *changes)
    assert message in str(caught.value)


def test_the_report_says_whose_data_it_is_and_sets_nothing_of_the_papers_beside_it(plan_of):
    np.save("wide.npy", np.full((128, 600), 2000.0))
    papers = """datasets: {15hz: {extent: [1270, 1270], speed_grid: [128, 128],
        sources: [[610, 10]]}}"""
    scored = "experiments: {helmholtz_15hz: {families: [family_1]}}"
    control = "datasets: {15hz: {family: training}}"
    for changes, is_own in (((), True), ((control,), False)):
        plan = plan_of("{file: wide.npy, spacing: 10}", papers, scored, *changes)
        report = Report(plan, "helmholtz_15hz")
        assert (not report.table("ood")["compare"]) == is_own
        assert (not any(exhibit.paper for exhibit in exhibits_of(report, ""))) == is_own
        for note in (report.note, study_errors(reports_of(plan))["notes"]["15hz"]):
            assert ("Windows of wide.npy" in note) == is_own
        assert ("not independent" in BoundJobs(report).theorems()["note"]) == is_own
