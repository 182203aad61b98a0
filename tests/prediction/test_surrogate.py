import shutil

import numpy as np
import pytest
import torch
from scipy.interpolate import RegularGridInterpolator

import wavecast
from wavecast.evaluation import evaluate
from wavecast.prediction.request import GRADIENT_BATCH
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train

SOURCES = [(100.0, 20.0), (210.0, 40.0)]
AMPLITUDE = 0.62 - 1.45j
SURVEY = {"spacing": 10, "frequency": 7, "sources": SOURCES}


def grid_points(nz, nx):
    x, z = np.meshgrid(np.linspace(0, 310, nx), np.linspace(0, 230, nz))
    return np.column_stack([x.ravel(), z.ravel()])


def assert_near(actual, expected, tolerance=1e-5):
    assert actual.shape == expected.shape
    assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)


@pytest.fixture(scope="module")
def data():
    speed = wavecast.sample_speeds(7, shape=(24, 32), speed_range=(2900, 3100))
    unit = wavecast.solve(speed, **SURVEY, receivers=grid_points(12, 16))
    return {"speed": speed, "pressure": AMPLITUDE * unit.reshape(7, 2, 12, 16)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, data):
    """A run that was moved after training, with nothing but its weights."""
    made, moved = tmp_path_factory.mktemp("made"), tmp_path_factory.mktemp("moved")
    task = WavefieldTask(
        extent=(310, 230),
        frequency=7,
        sources=SOURCES,
        amplitude=AMPLITUDE,
        speed_shape=(24, 32),
        receiver_shape=(12, 16),
    )
    train(
        made,
        model="fno",
        settings={"width": 8, "modes": 6, "depth": 2, "padding": 2},
        task=task,
        training=data,
        validation=data,
        recipe=Recipe(epochs=40, batch_size=1, learning_rate=0.01, decay_every=10),
        fingerprint="",
    )
    shutil.copy(made / "model.safetensors", moved)
    shutil.rmtree(made)
    return moved


@pytest.fixture(scope="module")
def model(folder):
    return wavecast.load(str(folder))


def test_on_the_data_sets_receivers_it_matches_the_evaluation(model, folder, data):
    unit = model.predict(data["speed"], spacing=10, receivers=grid_points(12, 16))
    assert_near(AMPLITUDE * unit.reshape(7, 2, 12, 16), evaluate(folder, data, keep=7).predictions)


def test_it_is_shaped_and_scaled_as_the_solvers_answer(model, data):
    speed = data["speed"]
    for asked in ({}, {"sources": SOURCES[::-1]}, {"receivers": [(250, 100), (33.3, 171)]}):
        for medium in (speed[0], speed[:1], speed[:3]):
            # Leaving in the amplitude's magnitude, 1.6, or its phase, 67°, errs by over 0.5.
            truth = wavecast.solve(medium, **SURVEY | asked)
            assert_near(model.predict(medium, **SURVEY | asked), truth, tolerance=0.25)
    assert model.predict(speed[0], spacing=10, sources=SOURCES[1]).shape == (1, 24, 32)
    assert model.predict(speed[:0], spacing=10).shape == (0, 2, 24, 32)


def test_receivers_on_the_nodes_get_the_nodes_values(model, data, monkeypatch):
    whole = model.predict(data["speed"], spacing=10)
    monkeypatch.setattr("wavecast.prediction.request.BATCH_VALUES", 2000)  # batches of 2
    listed = model.predict(data["speed"], spacing=10, receivers=grid_points(24, 32))
    assert_near(listed.reshape(whole.shape), whole)


def test_the_same_medium_on_another_grid_gives_the_same_answer(model, data):
    speed, receivers = data["speed"][0], grid_points(5, 4)
    bilinear = RegularGridInterpolator(
        (np.arange(24) * 10, np.arange(32) * 10), speed.astype(float)
    )
    finer = bilinear(grid_points(47, 125)[:, ::-1]).reshape(47, 125)
    for medium, spacing, twin in [
        (finer, (2.5, 5), speed),
        (np.full((2, 3), 3000), (155, 230), np.full((24, 32), 3000)),
    ]:
        expected = model.predict(twin, spacing=10, receivers=receivers)
        assert_near(model.predict(medium, spacing=spacing, receivers=receivers), expected)
        assert model.predict(medium, spacing=spacing).shape == (2, *medium.shape)


def test_lists_and_any_memory_layout_are_taken(model, data):
    speed = data["speed"][0].round()
    frozen = speed.copy()
    frozen.flags.writeable = False
    for form in (
        speed.tolist(),
        speed.astype(">i2"),
        speed[::-1].copy()[::-1],
        speed.T.copy().T,
        frozen,
    ):
        assert_near(model.predict(form, spacing=10), model.predict(speed, spacing=10))


@pytest.mark.parametrize("count", [2, GRADIENT_BATCH + 2])
@pytest.mark.parametrize("receivers", [None, [(250, 100), (33.3, 171)]])
def test_a_tensor_gives_a_tensor_with_the_right_gradient(model, data, count, receivers):
    def energy(speed):
        return (abs(model.predict(speed, spacing=10, receivers=receivers)) ** 2).sum()

    speed = torch.tensor(data["speed"][:count], dtype=torch.float64, requires_grad=True)
    total = energy(speed)
    total.backward()
    assert total.item() == pytest.approx(energy(data["speed"][:count]), rel=1e-5)
    step = 20 * speed.grad / speed.grad.abs().max()
    change = (energy(speed + step) - energy(speed - step)).item() / 2
    # Central differences of a float32 network.
    assert change == pytest.approx((speed.grad * step).sum().item(), rel=0.02)
    assert change > 0
    assert all(weight.grad is None for weight in model.model.parameters())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frequency": 7.1}, "frequency is 7.1 Hz, but the model was trained for 7 Hz"),
        ({"frequency": float("nan")}, "frequency must be one finite number"),
        ({"sources": [SOURCES[0], (210, 41)]}, r"sources\[1\].*nearest.*\(210, 40\)"),
        ({"sources": [(20, 100)]}, r"sources\[0\]"),
        ({"spacing": 20}, "620 m wide and 460 m deep.*trained for 310 m by 230 m"),
        ({"speed": np.full((32, 24), 3000)}, "230 m wide and 310 m deep"),
        ({"speed": np.full((24, 32), 3.0)}, "km/s"),
        ({"speed": torch.full((24, 32), torch.nan)}, "finite"),
        ({"receivers": [(311, 0)]}, "outside the domain"),
    ],
)
def test_what_it_was_not_made_for_is_refused(model, data, change, message):
    with pytest.raises(ValueError, match=message):
        model.predict(**{"speed": data["speed"], "spacing": 10} | change)


def test_loading_leaves_the_callers_random_numbers_alone(folder):
    before = torch.get_rng_state()
    wavecast.load(folder / "model.safetensors")
    assert torch.equal(torch.get_rng_state(), before)


def test_missing_and_damaged_weights_are_refused(folder, tmp_path):
    with pytest.raises(ValueError, match="There is no model.safetensors in"):
        wavecast.load(tmp_path)
    damaged = bytearray((folder / "model.safetensors").read_bytes())
    damaged[-100] ^= 1
    (tmp_path / "model.safetensors").write_bytes(damaged)
    with pytest.raises(ValueError, match="damaged.*checksum"):
        wavecast.load(tmp_path)
