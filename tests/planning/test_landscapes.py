import pytest

from wavecast.config import parse_config
from wavecast.planning import landscapes
from wavecast.planning.plan import Plan

ON = "{analyses: [landscapes], experiments: {helmholtz_15hz: {seeds: [4, 2]}}}"


@pytest.mark.parametrize(
    ("change", "models"),
    [
        ("{}", ["fno", "sfno", "sfno_eps_v1", "sfno_eps_v2"]),
        ("experiments: {helmholtz_15hz: {models: [born, sfno]}}", ["sfno"]),
        ("experiments: {helmholtz_15hz: {models: [born, mean_field]}}", ["born"]),
        ("landscapes: {models: [born, fno]}", ["born", "fno"]),
    ],
)
def test_only_the_drawn_runs_keep_snapshots(raw_config, change, models):
    config = parse_config(raw_config(ON, change))
    drawn = [("15hz", model, 2) for model in models]
    assert landscapes.drawn_runs(config) == drawn
    keeping = {run for run in Plan(config).runs if landscapes.keeps_snapshots(config, *run)}
    assert keeping == set(drawn)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("landscapes: {experiment: other}", "other, which is not in run"),
        ("landscapes: {models: [fnoo]}", "fnoo, which helmholtz_15hz does not train"),
    ],
)
def test_a_wrong_name_is_a_fault_only_if_landscapes_are_selected(raw_config, change, message):
    (fault,) = landscapes.faults(parse_config(raw_config(ON, change)))
    assert message in fault
    off = parse_config(raw_config(change))
    assert not list(landscapes.faults(off)) and not landscapes.exhibits(off)
    assert not landscapes.keeps_snapshots(off, "15hz", "fno", 1)


def test_the_loss_takes_only_samples_that_the_model_trained_on(raw_config):
    plan = Plan(parse_config(raw_config("training: {max_training_samples: 7}")))
    assert landscapes.landscape(plan, "15hz", "fno", 1)["samples"] == 7
