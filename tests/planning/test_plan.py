import subprocess
import sys

import pytest

from wavecast.datasets.shards import shard_samples
from wavecast.planning.checks import checked_config
from wavecast.planning.plan import Plan
from wavecast.planning.reports import reports_of
from wavecast.planning.sizes import summary

EVERY_SET = ["test", *(f"family_{number}" for number in range(1, 11))]


@pytest.fixture
def plan_of(raw_config):
    return lambda *changes: Plan(checked_config(raw_config(*changes)))


def test_the_default_is_the_papers_study(plan_of):
    plan = plan_of()
    assert summary(plan) == (
        "Study paper, in all: 51,000 solves (10.03 GB on disk), "
        "30 trainings (75,000,000 sample-steps), 390 evaluations."
    )
    table = reports_of(plan)[""].table("ood")
    assert (table["note"], table["compare"]) == ("", EVERY_SET)


def test_the_quick_preset_has_every_model_and_family_and_says_it_is_reduced(plan_of, repository):
    table = reports_of(plan_of((repository / "config/quick.yaml").read_text()))[""].table("ood")
    assert (len(table["models"]), table["compare"]) == (5, EVERY_SET)
    assert table["note"].startswith("Reduced run")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("datasets: {15hz: {samples: {train: 24999}}}", "24,999 of 25,000 training samples"),
        ("datasets: {15hz: {samples: {per_family: 9}}}", "9 of 100 samples a family"),
        ("datasets: {15hz: {wavefield_grid: [32, 64]}}", "coarser grids"),
        ("experiments: {helmholtz_15hz: {seeds: [1, 2]}}", "2 of 6 seeds"),
        ("models: {sfno: {training: {epochs: 99}}}", "99 of 100 epochs"),
        ("models: {sfno_eps_v2: {depth: [3, 3, 8, 3]}}", "smaller networks"),
        ("models: {fno: {width: 35}}", "smaller networks"),
        ("solver: {tolerance: 1e-2}", "solves to 0.01"),
        ("study: quick", None),
        ("{training: {epochs: 200}, models: {fno: {width: 64}}}", None),
    ],
)
def test_a_run_is_reduced_by_its_size_not_its_name(plan_of, change, said):
    expected = f"Reduced run, against the paper's: {said}." if said else ""
    assert reports_of(plan_of(change))[""].note == expected


@pytest.mark.parametrize(
    ("change", "compared"),
    [
        ("families: {family_1: {smoothness: 2}}", ["test", *EVERY_SET[2:]]),
        ("speeds: {seed: 5}", EVERY_SET),
        ("speeds: {convention: equation_14}", []),
        ("training_families: {training: {lengths: [0.2, 0.2]}}", []),
        ("datasets: {15hz: {frequency: 12}}", []),
        ("datasets: {15hz: {extent: [1270, 2000]}}", []),
        ("datasets: {15hz: {sources: [[100, 10]]}}", []),
        ("datasets: {15hz: {speed_grid: [64, 64]}}", []),
    ],
)
def test_published_values_stand_only_beside_the_papers_test_sets(plan_of, change, compared):
    assert reports_of(plan_of(change))[""].table("ood")["compare"] == compared


def test_experiments_share_their_runs(plan_of):
    plan = plan_of(
        "{run: [helmholtz_15hz, relu], models: {fno_relu: {model: fno, activation: relu}}, "
        "experiments: {relu: {dataset: 15hz, models: [fno, fno_relu], seeds: [1], families: []}}}"
    )
    assert len(plan.runs) == 31
    assert "fno_relu" in plan.scored("15hz", 1, "test")
    assert "fno_relu" not in plan.scored("15hz", 1, "family_1") + plan.scored("15hz", 2, "test")
    assert list(reports_of(plan)) == ["", "relu/"]


@pytest.mark.parametrize("size", [1, 7, 100, 101])
def test_shards_hold_each_sample_once(plan_of, size):
    shards = plan_of(f"compute: {{shard_size: {size}}}").shards("15hz", "family_1")
    assert [sample for name in shards for sample in shard_samples(name)] == list(range(100))


def test_planning_and_the_data_stages_import_no_torch():
    modules = ["planning.checks", "planning.reports", "stages.speeds", "stages.solve"]
    imports = "".join(f"import wavecast.{module}; " for module in modules)
    code = f"import sys; {imports}print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
