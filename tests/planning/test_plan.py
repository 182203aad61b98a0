import subprocess
import sys

import pytest

from wavecast.datasets.shards import shard_samples
from wavecast.planning.paper import ARCHITECTURES
from wavecast.planning.reports import reports_of, study_errors
from wavecast.planning.sizes import summary

EVERY_SET = ["test", *(f"family_{number}" for number in range(1, 11))]


def test_the_15_hz_experiment_is_the_papers(plan_of):
    plan = plan_of(f"experiments: {{helmholtz_15hz: {{models: {list(ARCHITECTURES)}}}}}")
    assert {*plan.runs} < {*plan_of().runs}
    assert summary(plan) == (
        "Study paper, in all: 51,300 solves (10.09 GB on disk), "
        "30 trainings (75,000,000 sample-steps), 480 evaluations."
    )
    table = reports_of(plan)[""].table("ood")
    assert (table["note"], table["compare"]) == ("", EVERY_SET)


@pytest.mark.parametrize(("preset", "models"), [("quick", 9), ("laptop", 9), ("fno", 1)])
def test_a_preset_has_its_models_and_every_family_and_says_it_is_reduced(
    plan_of, repository, preset, models
):
    plan = plan_of((repository / f"config/{preset}.yaml").read_text())
    table = reports_of(plan)[""].table("ood")
    assert (plan.config.study, len(table["models"]), table["compare"]) == (
        preset,
        models,
        EVERY_SET,
    )
    assert table["note"].startswith("Reduced run")
    assert ("smaller networks" in table["note"]) == (preset == "quick")


def test_the_laptop_gives_the_papers_models_one_recipe(plan_of, repository):
    plan = plan_of((repository / "config/laptop.yaml").read_text())
    assert len({plan.config.training_of(name) for name in ARCHITECTURES}) == 1


@pytest.mark.parametrize(
    ("models", "note"),
    [
        ("[fno, mean_field]", ""),
        ("[born, born_coarse]", ""),
        (
            "[fno, ours, born, born_coarse]",
            "ours, born and born_coarse know the equation; the other models do not. "
            "The speed has 128 × 128 nodes for ours and born, and 64 × 64 for the rest.",
        ),
        (
            "[fno, born_coarse]",
            "born_coarse knows the equation; the other models do not. "
            "All get the speed on 64 × 64 nodes.",
        ),
    ],
)
def test_every_output_says_which_models_know_the_equation(plan_of, models, note):
    change = f"experiments: {{helmholtz_15hz: {{models: {models}}}}}"
    reports = reports_of(plan_of("models: {ours: {model: born}}", change))
    report = reports[""]
    outputs = [report.table("ood"), report.table("table_3"), report.violins("test")]
    outputs += [report.curves(), report.wavefields("test"), report.costs()]
    assert study_errors(reports)["notes"] == {"15hz": note}
    assert {settings["note"] for settings in outputs} == {note}


def test_models_of_two_experiments_meet_in_the_tidy_table(plan_of):
    reports = reports_of(
        plan_of(
            "{run: [helmholtz_15hz, ours], experiments: {helmholtz_15hz: {models: [fno]}, "
            "ours: {dataset: 15hz, models: [born], seeds: [1]}}}"
        )
    )
    assert "equation" not in reports[""].note + reports["ours/"].note
    assert "born knows the equation" in study_errors(reports)["notes"]["15hz"]


def test_timing_is_bounded_whatever_the_data_and_seeds(plan_of):
    timing = reports_of(plan_of())[""].timing()
    assert [part["samples"] for part in timing["parts"]] == [40, *[4] * 13]
    assert len(timing["runs"]) == 9


def test_training_starts_in_the_order_of_the_list(plan_of):
    plan = plan_of("experiments: {helmholtz_15hz: {models: [sfno, born, fno]}}")
    first, second, third = (plan.priority("15hz", name) for name in ("sfno", "born", "fno"))
    assert first > second > third > 0


def test_wavefields_stand_in_the_order_of_the_tables(plan_of):
    ours = ["born", "born_coarse", "born_untrained", "mean_field"]
    assert reports_of(plan_of())[""].wavefields("test")["models"] == [*ARCHITECTURES, *ours]


def test_no_seed_is_chosen_without_the_validation_split(plan_of):
    assert plan_of().best("15hz", "born")["seeds"] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(ValueError, match="validation to its splits"):
        plan_of("experiments: {helmholtz_15hz: {splits: [test]}}").best("15hz", "born")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("datasets: {15hz: {samples: {train: 24999}}}", "24,999 of 25,000 training samples"),
        ("datasets: {15hz: {samples: {per_family: 9}}}", "9 of 100 samples a family"),
        ("datasets: {15hz: {wavefield_grid: [32, 64]}}", "coarser grids"),
        ("experiments: {helmholtz_15hz: {seeds: [1, 2]}}", "2 of 6 seeds"),
        ("models: {sfno: {training: {epochs: 99}}}", "99 of 100 epochs"),
        ("training: {max_training_samples: 9}", "9 of 25,000 training samples"),
        ("models: {born: {depth: 2}}", None),
        ("models: {sfno_eps_v2: {depth: [3, 3, 8, 3]}}", "smaller networks"),
        ("models: {fno: {width: 35}}", "smaller networks"),
        ("solver: {tolerance: 1e-2}", "solves to 0.01"),
        ("study: quick", None),
        ("{training: {epochs: 200}, models: {fno: {width: 64}}}", None),
    ],
)
def test_a_run_is_reduced_by_its_size_not_its_name(plan_of, change, said):
    expected = f"Reduced run, against the paper's: {said}." if said else ""
    assert reports_of(plan_of(change))[""].reduction == expected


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
    assert len(plan.runs) == len(plan_of().runs) + 1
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
