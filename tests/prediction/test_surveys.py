from dataclasses import replace

import numpy as np
import pytest
import torch

import wavecast
from wavecast.analysis.off_grid import mean_error, sources_between
from wavecast.cli import main
from wavecast.evaluation import evaluate
from wavecast.prediction import OutsideTrainingWarning
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import SurveyTask
from wavecast.training.trainer import train

SOURCES = np.array([(x, 10.0) for x in range(0, 301, 20)])
RECEIVERS = np.array([(x, 30.0) for x in range(0, 311, 10)])
SURVEY = {"spacing": 10, "frequency": 15, "sources": SOURCES, "receivers": RECEIVERS}
TASK = SurveyTask(
    extent=(310, 230),
    frequency=15,
    sources=SOURCES,
    amplitude=2 - 1j,
    speed_shape=(24, 32),
    receiver_shape=(1, 32),
    receivers=RECEIVERS,
    network_shape=(12, 16),
)
SETTINGS = {
    "hyperneural": {"width": 8, "modes": 4, "depth": 1, "padding": 2},
    "born": {"depth": 30, "nodes": (16, 24)},
    "mean_field": {},
}


def error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.fixture(scope="module")
def solved():
    """Smooth media, which a small network learns in seconds. The last eight are held out."""
    speed = wavecast.sample_speeds(
        72, shape=(24, 32), lengths=(0.6, 0.6), smoothness=2, speed_range=(2500, 3500)
    )
    return speed, wavecast.solve(speed, **SURVEY)


def trained(folder, solved, model, task=TASK, epochs=0):
    data = {"speed": solved[0][:64], "pressure": task.amplitude * solved[1][:64, :, None]}
    train(
        folder,
        model=model,
        settings=SETTINGS[model],
        task=task,
        training=data,
        validation=data,
        recipe=Recipe(epochs=epochs, batch_size=4, learning_rate=0.01, decay_every=6),
        fingerprint="",
    )
    return wavecast.load(folder)


@pytest.fixture(scope="module")
def hyperneural(tmp_path_factory, solved):
    return trained(tmp_path_factory.mktemp("run"), solved, "hyperneural", epochs=18)


def test_hyperneural_beats_the_mean_field_on_new_media(hyperneural, solved, tmp_path):
    speed, truth = (part[64:] for part in solved)
    baseline = trained(tmp_path, solved, "mean_field").predict(speed, spacing=10)
    assert error(baseline, np.broadcast_to(solved[1][:64].mean(0), truth.shape)) < 1e-5
    assert error(hyperneural.predict(speed, spacing=10), truth) < 0.6 * error(baseline, truth)


def test_it_is_as_good_between_the_trained_sources(hyperneural, solved):
    speed, on_grid = (part[64:] for part in solved)
    between = SURVEY | {"sources": sources_between(SOURCES)}
    assert (between["sources"][:, 0] % 10).min() > 0.1
    truth = wavecast.solve(speed, **between)
    ours = mean_error(hyperneural, speed, truth, **between)
    assert ours < 1.2 * mean_error(hyperneural, speed, on_grid, **SURVEY)
    # Even the solver's own answer for the nearest trained source is far worse.
    nearest = (between["sources"][:, 0] / 20).round().astype(int)
    assert ours < 0.5 * error(on_grid[:, nearest], truth)


def test_sources_and_receivers_come_in_the_order_asked(hyperneural, solved):
    whole = hyperneural.predict(solved[0][0], spacing=10)
    some = hyperneural.predict(
        solved[0][0], spacing=10, sources=SOURCES[[7, 2]], receivers=RECEIVERS[[30, 4, 4]]
    )
    assert error(some, whole[[7, 2]][:, [30, 4, 4]]) < 1e-5


@pytest.mark.parametrize("model", ["hyperneural", "born"])
@pytest.mark.filterwarnings("ignore:This lies outside")
def test_the_gradient_in_the_speed_matches_differences(model, hyperneural, solved, tmp_path):
    surrogate = hyperneural if model == "hyperneural" else trained(tmp_path, solved, "born")
    # More sources than born has nodes along x, on no grid.
    sources = [(x, 10) for x in np.linspace(0, 300, 29)]
    speed, step = torch.tensor(solved[0][64:66]).requires_grad_(), (solved[0][:2] - 3000) / 50
    target = torch.tensor(wavecast.solve(solved[0][2], **SURVEY | {"sources": sources}))

    def misfit(speed):
        return (surrogate.predict(speed, spacing=10, sources=sources) - target).abs().square().sum()

    slope = (torch.autograd.grad(misfit(speed), speed)[0].numpy() * step).sum()
    ahead, behind = (misfit(speed.detach() + sign * torch.tensor(step)) for sign in (1, -1))
    assert slope == pytest.approx((ahead - behind).item() / 2, rel=0.02)


def test_born_answers_on_its_line_as_the_solver_does(solved, tmp_path):
    predicted = trained(tmp_path, solved, "born").predict(solved[0][:2], spacing=10)
    assert error(predicted, solved[1][:2]) < 0.01


@pytest.mark.parametrize("model", SETTINGS)
def test_a_real_part_run_is_scored_on_what_it_predicts(model, solved, tmp_path):
    speed, truth = (part[64:66] for part in solved)
    task = replace(TASK, amplitude=-3, real_part=True)
    options = {"tolerance": None} if model == "born" else {}
    predicted = trained(tmp_path, solved, model, task).predict(speed, spacing=10, **options)
    assert np.iscomplexobj(predicted) == (model == "born")
    scored = evaluate(tmp_path, {"speed": speed, "pressure": -3 * truth[:, :, None]})
    assert scored.errors["rel_l2"][0] == pytest.approx(
        error(predicted[0].real, truth[0].real), 1e-2
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": [(50, 10), (305, 10)]}, r"sources\[1\] .* x from 0 to 300 m at z = 10 m"),
        ({"sources": [(50, 12)]}, "at z = 10 m"),
        ({"receivers": [(15, 30)]}, "nearest receiver that the model was trained for"),
        ({"frequency": 12}, "trained for 15 Hz"),
        ({"spacing": 20}, "trained for 310 m by 230 m"),
    ],
)
def test_what_it_was_not_trained_for_is_refused(hyperneural, solved, arguments, message):
    with pytest.raises(ValueError, match=message):
        hyperneural.predict(solved[0][0], **{"spacing": 10} | arguments)


def test_the_mean_field_knows_only_its_own_sources(solved, tmp_path):
    with pytest.raises(ValueError, match="nearest source that the model was trained for"):
        trained(tmp_path, solved, "mean_field").predict(solved[0][0], spacing=10, sources=[(5, 10)])


def test_the_command_checks_a_real_part_survey_on_its_own_line(solved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = replace(TASK, amplitude=-3, real_part=True)
    trained(tmp_path / "run", solved, "mean_field", task)
    np.save("v.npy", np.pad(solved[0][70], ((0, 0), (5, 3)), "edge"))
    options = "--spacing 10 --window 50: --check --out p.npy"
    main(["predict", "run", "v.npy", *options.split()])
    mean, true = solved[1][:64].mean(0).real, solved[1][70].real
    assert np.load("p.npy").dtype == np.float32 and error(np.load("p.npy"), mean) < 1e-5
    assert error(np.load("p.error.npy"), abs(mean - true)) < 1e-3


def test_a_run_knows_the_speeds_that_it_was_trained_on(hyperneural, solved):
    assert hyperneural.training_spans["speed"] == [2500, 3500]
    with pytest.warns(OutsideTrainingWarning, match="speeds of 4200 m/s"):
        hyperneural.predict(1.2 * solved[0][0], spacing=10)
