import numpy as np
import pytest
import torch
import xarray as xr
from safetensors.torch import load_file

from wavecast.evaluation import evaluate
from wavecast.models.reference import plain_forward
from wavecast.training import examples, steps
from wavecast.training.recipe import Recipe
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train

SETTINGS = {"width": 4, "modes": 2, "depth": 2}
RNG = np.random.default_rng(0)
DATA = {
    "speed": RNG.uniform(1500, 5000, (11, 8, 12)).astype("float32"),
    "pressure": RNG.normal(size=(11, 1, 4, 12)).view(complex).astype("complex64"),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    task = WavefieldTask(
        extent=(110, 70),
        frequency=15,
        sources=[(50, 10)],
        amplitude=2j,
        speed_shape=(8, 12),
        receiver_shape=(4, 6),
    )
    history = train(
        folder,
        model="sfno_eps_v2",
        settings=SETTINGS,
        task=task,
        training=DATA,
        validation=DATA,
        recipe=Recipe(epochs=1),
        fingerprint="",
    )
    return folder, history


@pytest.mark.parametrize("keep", [0, 7, 99])
def test_errors_and_predictions_match_a_computation_by_hand(trained, keep, monkeypatch):
    monkeypatch.setattr(examples, "BLOCK_SAMPLES", 5)
    monkeypatch.setattr(steps, "INFERENCE_BATCH", 2)
    folder, history = trained
    errors, predictions = evaluate(folder, DATA, keep=keep)

    speed = torch.tensor(DATA["speed"].reshape(11, 1, 4, 2, 6, 2).mean(axis=(3, 5)) / 1000)
    weights = load_file(folder / "model.safetensors")
    parts = plain_forward("sfno_eps_v2", weights, speed, **SETTINGS).numpy()
    expected, truth = parts[:, :1] + 1j * parts[:, 1:], DATA["pressure"]
    by_hand = [
        np.linalg.norm(p - t) / np.linalg.norm(t) for p, t in zip(expected, truth, strict=True)
    ]
    assert list(errors) == ["sample", "rel_l2", "rel_max", "rel_magnitude"]
    assert errors["sample"].tolist() == list(range(11))
    np.testing.assert_allclose(errors.rel_l2, by_hand, rtol=1e-5)
    np.testing.assert_allclose(predictions, expected[:keep], atol=1e-5)
    assert errors.rel_l2.mean() == pytest.approx(history.validation_loss.item(), rel=1e-5)


def test_a_test_set_is_read_once_in_bounded_blocks(trained, monkeypatch):
    monkeypatch.setattr(examples, "BLOCK_SAMPLES", 4)
    read = []

    class Watched:
        shape, dtype = DATA["speed"].shape, DATA["speed"].dtype

        def __getitem__(self, samples):
            read.append(len(DATA["speed"][samples]))
            return DATA["speed"][samples]

    evaluate(trained[0], DATA | {"speed": Watched()})
    assert read == [4, 4, 3]


def test_a_lazy_xarray_data_set_gives_the_same_errors(trained):
    lazy = xr.Dataset(
        {
            "speed": (("sample", "z", "x"), DATA["speed"]),
            "pressure": (("sample", "source", "receiver_z", "receiver_x"), DATA["pressure"]),
        }
    ).chunk(sample=3)
    assert evaluate(trained[0], lazy).errors.equals(evaluate(trained[0], DATA).errors)
