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


def test_nothing_is_drawn_or_kept_unless_landscapes_are_selected(raw_config):
    off = parse_config(raw_config("landscapes: {experiment: other}"))
    assert not landscapes.exhibits(off) and not landscapes.keeps_snapshots(off, "15hz", "fno", 1)


def test_the_loss_takes_only_samples_that_the_model_trained_on(raw_config):
    plan = Plan(parse_config(raw_config("training: {max_training_samples: 7}")))
    assert landscapes.landscape(plan, "15hz", "fno", 1)["samples"] == 7
