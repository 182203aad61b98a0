import pytest
from snakemake.settings.types import ConfigSettings

from wavecast import build_model
from wavecast.equations.registry import EQUATIONS
from wavecast.models import model_settings
from wavecast.planning.estimates import SOLUTIONS, TORCH_START, Estimates
from wavecast.planning.study import checked_plan


@pytest.fixture(scope="module")
def estimates_of(plan_of):
    return lambda *changes: Estimates(plan_of(*changes))


@pytest.fixture(scope="module")
def paper(default_config):
    return Estimates(checked_plan(default_config, ConfigSettings(), []))


def stored_bytes(name, **settings):
    return sum(p.numel() * p.element_size() for p in build_model(name, **settings).parameters())


@pytest.mark.parametrize("model", ["fno", "sfno", "hyperneural"])
def test_a_helmholtz_models_bytes_are_those_of_its_weights(paper, model):
    settings = model_settings(model, **paper.config.models[model].settings)
    expected = stored_bytes(model, **settings)
    assert paper.network("survey", model).weight_bytes == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("model", ["bfno", "wno", "ffno"])
@pytest.mark.parametrize("fields", ["ns_1d", "ns_2d_nu1e-4"])
def test_a_field_models_bytes_are_those_of_its_weights(paper, fields, model):
    expected = stored_bytes(model, **paper.sweeps.network(fields, model, 4))
    assert paper.trial_network(fields, model, 4).weight_bytes == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("model", "milliseconds"), [("fno", 8.6), ("sfno", 23.3), ("sfno_eps_v2", 85.2)]
)
def test_a_step_is_within_twice_the_benchmark_in_the_manual(paper, model, milliseconds):
    assert 0.5 < 1e3 * paper.network("15hz", model).step / milliseconds < 2


@pytest.mark.parametrize(
    ("change", "least", "most"),
    [
        ("training: {epochs: 200}", 1.99, 2.01),
        ("training: {max_training_samples: 2500, max_validation_samples: 500}", 0.099, 0.101),
        ("datasets: {15hz: {wavefield_grid: [128, 128]}}", 3.5, 4),
        ("models: {fno: {depth: 40}}", 5, 10),
        ("models: {fno: {width: 72}}", 1.5, 4),
    ],
)
def test_training_grows_with_what_it_does(estimates_of, change, least, most):
    usual, changed = (
        each.of("train", dataset="15hz", model="fno", seed="1").core_seconds - TORCH_START
        for each in (estimates_of(), estimates_of(change))
    )
    assert least < changed / usual < most


def test_a_users_network_has_no_estimate_nor_has_a_job_that_scores_it(estimates_of):
    estimates = estimates_of(
        "models: {mine: {model: 'torch.nn:Identity'}}",
        "experiments: {helmholtz_15hz: {models: [fno, mine]}}",
    )
    run = {"dataset": "15hz", "seed": "1"}
    assert estimates.of("train", model="mine", **run) == (None, None)
    assert estimates.of("evaluate", part="test", **run).core_seconds is None
    assert estimates.of("train", model="fno", **run).core_seconds > 0


def test_every_equation_has_a_rate():
    assert SOLUTIONS.keys() == EQUATIONS.keys()
