from contextlib import nullcontext

import numpy as np
import pytest
import torch

import wavecast
from wavecast.evaluation import evaluate
from wavecast.prediction import InaccurateWarning
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train

SOURCES = [(100.0, 20.0), (310.0, 140.0)]
SMALL = {"nodes": (16, 24), "extent": (310, 230), "frequency": 20, "sources": SOURCES}


def speeds(count):
    return wavecast.sample_speeds(count, shape=(24, 32), lengths=(0.3, 0.3), seed=3)


def kilometres(speed):
    return torch.tensor(speed / 1000).float()[:, None]


def test_by_default_it_maps_speeds_to_two_channels_on_their_grid():
    output = wavecast.build_model("born", depth=3)(torch.full((2, 1, 20, 28), 3.0))
    assert output.shape == (2, 2, 20, 28)
    assert output.isfinite().all()


def test_enough_untrained_stages_give_the_solvers_answer():
    speed, amplitude = speeds(2), 0.6 - 1.4j
    model = wavecast.build_model(
        "born", **SMALL | {"nodes": (32, 32)}, depth=100, amplitude=(0.6, -1.4)
    )
    with torch.no_grad():
        output = model(kilometres(speed)).numpy()
    truth = amplitude * wavecast.solve(speed, spacing=10, frequency=20, sources=SOURCES)
    error = output[:, 0::2] + 1j * output[:, 1::2] - truth
    assert np.linalg.norm(error) < 0.01 * np.linalg.norm(truth)


def test_every_weight_gets_a_gradient_and_autocast_changes_nothing():
    model, speed = wavecast.build_model("born", **SMALL, depth=4), kilometres(speeds(2))
    with torch.autocast("cpu", torch.bfloat16):
        output = model(speed)
    assert torch.equal(output, model(speed))
    output.square().sum().backward()
    assert model.weights.grad.count_nonzero() == model.weights.numel()


@pytest.mark.parametrize("full_speed", [True, False])
def test_training_lowers_the_error_and_scoring_gives_estimates(tmp_path, full_speed):
    speed, (z, x) = speeds(4), np.indices((12, 16))
    receivers = np.column_stack([x.ravel() * 310 / 15, z.ravel() * 230 / 11])
    survey = {"spacing": 10, "frequency": 20, "sources": SOURCES, "receivers": receivers}
    data = {"speed": speed, "pressure": 2j * wavecast.solve(speed, **survey).reshape(4, 2, 12, 16)}
    task = WavefieldTask(
        extent=(310, 230),
        frequency=20,
        sources=SOURCES,
        amplitude=2j,
        speed_shape=(24, 32),
        receiver_shape=(12, 16),
    )
    tables = []
    for epochs in (0, 15):
        train(
            tmp_path / str(epochs),
            model="born",
            settings={"depth": 5, "nodes": (16, 24), "full_speed": full_speed},
            task=task,
            training=data,
            validation=data,
            recipe=Recipe(epochs=epochs, learning_rate=0.02),
            fingerprint="",
        )
        tables.append(evaluate(tmp_path / str(epochs), data).errors)
    untrained, trained = tables
    assert trained["rel_l2"].mean() < 0.8 * untrained["rel_l2"].mean()
    if full_speed:
        assert (untrained["error_estimate"] / untrained["rel_l2"]).between(0.2, 5).all()
    else:
        assert "error_estimate" not in untrained

    model = wavecast.load(tmp_path / "15")
    with nullcontext() if full_speed else pytest.warns(InaccurateWarning, match="reduced speed"):
        pressure, _ = model.predict(speed, **survey, tolerance=None, return_estimate=True)
    scored = evaluate(tmp_path / "15", data).predictions
    assert 2j * pressure.reshape(scored.shape) == pytest.approx(scored, abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nodes": (50, 56)}, r"must be \[nz, nx\], multiples of \[16, 8\]"),
        ({"nodes": 64}, "must be a pair"),
        ({"full_speed": "no"}, "true or false"),
        ({"sources": [(610, 0)]}, "on the free surface"),
        ({"sources": [(2000, 10)]}, "outside the domain"),
        ({"amplitude": (1, np.nan)}, "finite number"),
    ],
)
def test_a_bad_setting_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        wavecast.build_model("born", **settings)


def test_a_speed_without_its_channel_axis_is_refused():
    with pytest.raises(ValueError, match=r"must be \(batch, 1, nz, nx\)"):
        wavecast.build_model("born")(torch.full((2, 16, 16), 3.0))
