"""The default config as a whole, and what each of its experiments is compared with."""

import pytest

from wavecast.planning import descriptions
from wavecast.planning.captions import exhibits_of
from wavecast.planning.checks import checked_config
from wavecast.planning.paper import ARCHITECTURES
from wavecast.planning.plan import Plan
from wavecast.planning.reports import reports_of, study_errors
from wavecast.planning.scoring import scoring_plans, validating_folder
from wavecast.planning.sizes import further_sizes, summary

ACTIVATIONS = ("identity", "relu", "leaky_relu")


@pytest.fixture(scope="module")
def paper(default_config):
    return Plan(checked_config(default_config))


@pytest.fixture
def reports_under(plan_of):
    return lambda *changes: reports_of(plan_of(*changes))


def counterparts(reports):
    exhibits = [
        exhibit
        for folder, report in reports.items()
        for listed in (exhibits_of, descriptions.descriptions_of)
        for exhibit in listed(report, folder)
    ]
    assert len({exhibit.stem for exhibit in exhibits}) == len(exhibits)
    return {exhibit.stem: exhibit.paper for exhibit in exhibits}


def test_no_default_experiment_is_reduced(paper):
    assert {report.reduction for report in reports_of(paper).values()} == {""}


@pytest.mark.parametrize(("name", "fastest", "nodes"), [("12hz", 5000, 64), ("7hz", 3000, 128)])
def test_the_other_frequencies_are_the_appendixs(paper, name, fastest, nodes):
    report = reports_of(paper)[f"helmholtz_{name}/"]
    samples = report.data.samples
    assert samples.train + samples.validation + samples.test == 40_000
    assert (len(report.runs), report.data.wavefield_grid) == (4 * 9, (nodes, nodes))
    assert paper.config.training_families[report.data.family].speed_range == (1500, fastest)
    assert ("real part" in report.note) == (name == "7hz")
    assert report.table(f"table_{name}")["compare"] == []


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_an_ablation_changes_the_activation_of_all_five_and_nothing_else(paper, activation):
    report = reports_of(paper)[f"ablation_{activation}/"]
    assert report.activations == dict.fromkeys(report.models, activation)
    assert {paper.config.architecture(name) for name in report.models} == set(ARCHITECTURES)
    for name in report.models:
        variant = paper.train("15hz", name, 1)
        original = paper.train("15hz", variant["model"], 1)
        for settings in (variant["settings"], original["settings"]):
            del settings["activation"]
            settings.pop("mlp_activation", None)
        assert variant == original


def test_the_main_tables_wait_for_no_ablation_which_are_scored_on_the_test_split_alone(paper):
    plans = scoring_plans(paper.config)
    assert set(plans[""].scored("15hz", 1, "test")) == set(reports_of(paper)[""].models)
    assert {job.part for job in plans["ablation_relu/"].evaluations} == {"test"}
    jobs = sum(len(models) for plan in plans.values() for models in plan.evaluations.values())
    assert f"{jobs:,} evaluations" in summary(paper)


def test_the_best_seed_is_sought_where_the_model_is_validated(raw_config):
    change = "{run: [helmholtz_15hz, ablation_relu], "
    change += "experiments: {ablation_relu: {splits: [validation]}}}"
    plans = scoring_plans(checked_config(raw_config(change)))
    assert validating_folder(plans, "15hz", "fno-relu") == "ablation_relu/"
    assert validating_folder(plans, "15hz", "fno") == ""


def test_exhibits_carry_the_papers_numbers_by_their_settings(paper, reports_under):
    expected = {
        "tables/table_3": "Table 3",
        "tables/table_12": "Table 12",
        "tables/ablation_identity/table_4": "Table 4",
        "tables/ablation_relu/table_relu": "",
        "figures/ablation_leaky_relu/violins_test": "Fig. 10",
        "figures/helmholtz_7hz/dataset": "Fig. E.28",
        "figures/helmholtz_12hz/violins_test": "Fig. E.31",
    }
    numbers = counterparts(reports_of(paper))
    assert {stem: numbers[stem] for stem in expected} == expected
    assert "figures/helmholtz_7hz/imaginary_parts" not in numbers
    assert set(counterparts(reports_under("datasets: {15hz: {frequency: 9}}")).values()) == {""}


def test_an_activation_that_the_paper_did_not_try_has_no_counterpart(reports_under):
    change = "models: {sfno: {activation: identity, mlp_activation: identity}}"
    assert "sfno" not in reports_under(change)[""].table("table_3")["activations"]
    alone = "{experiments: {helmholtz_15hz: {models: [fno]}}, models: {fno: {activation: tanh}}}"
    assert counterparts(reports_under(alone))["figures/violins_test"] == ""


def test_the_tidy_table_says_which_experiment_is_reduced(reports_under):
    run = "run: [helmholtz_15hz, helmholtz_7hz, ablation_relu]"
    notes = study_errors(reports_under(run, "experiments: {ablation_relu: {seeds: [1]}}"))["notes"]
    assert notes["15hz"].startswith("ablation_relu: Reduced run, against the paper's: 1 of 6 seeds")
    assert notes["7hz"] == "Errors are those of the real part alone."


def test_families_are_listed_by_what_they_change(reports_under):
    report = reports_under("families: {family_1: {smoothness: 2}}")[""]
    listed = {
        name: [row["family"] for row in descriptions.families(report, name)["families"]]
        for name in descriptions.LISTINGS
    }
    assert listed["table_5"] == ["Training", *(f"family_{n}" for n in range(2, 7))]
    assert listed["table_12"] == ["Training", *(f"family_{n}" for n in (1, 7, 8, 9, 10))]
    assert "salt_bodies" in listed["other_families"]


def test_shared_speeds_count_once_on_disk(plan_of):
    def gigabytes(run):
        change = f"{{run: {run}, experiments: {{helmholtz_15hz: {{families: []}}}}}}"
        line = summary(plan_of(change))
        return float(line.split("(")[1].split()[0])

    # An assembled speed, and the pressure in its shard and assembled.
    added = 40_000 * (4 * 128**2 + 2 * 8 * 64**2) / 1e9
    both, one = gigabytes("[helmholtz_15hz, helmholtz_12hz]"), gigabytes("[helmholtz_15hz]")
    assert both - one == pytest.approx(added, abs=0.01)


def test_the_quick_preset_runs_all_that_the_default_does(paper, plan_of, repository):
    quick = plan_of((repository / "config/quick.yaml").read_text())
    assert (quick.config.run, quick.config.analyses) == (paper.config.run, paper.config.analyses)
    assert {run[:2] for run in quick.runs} == {run[:2] for run in paper.runs}
    numbered = [{k for k, n in counterparts(reports_of(p)).items() if n} for p in (quick, paper)]
    assert numbered[0] == numbered[1]


def test_weights_and_snapshots_are_counted_beside_the_data(plan_of):
    change = "{analyses: [landscapes], experiments: {helmholtz_15hz: {models: [sfno_eps_v2]}}}"
    weights, analyses = further_sizes(plan_of(change))
    # Table 2 counts 13.7 million real numbers. Six runs keep four copies, and one 101 more.
    assert f"about {13.7e6 * 4 * (6 * 4 + 101) / 1e9:.0f} GB" in weights
    assert "landscapes" in analyses
