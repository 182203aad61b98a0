import numpy as np
import pytest
import torch

from wavecast.evaluation import evaluate
from wavecast.training.field_task import FieldTask
from wavecast.training.recipe import Recipe
from wavecast.training.runs import load_run
from wavecast.training.snapshots import VECTOR, trace, weight_vector
from wavecast.training.storage import load_tensors
from wavecast.training.trainer import train

FIELD = np.random.default_rng(0).normal(size=(12, 16)).astype(np.float32)
SETTINGS = {"width": 4, "modes": 2, "depth": 1, "hidden": 8, "normalise": True}


def data(scale):
    return {"field": scale * FIELD, "target": -scale * FIELD}


def run(folder, scale=1.2, epochs=3, seed=0, **changes):
    arguments = {
        "model": "fno_plain",
        "settings": SETTINGS,
        "task": FieldTask(shape=(16,)),
        "training": data(scale),
        "validation": data(scale),
        "recipe": Recipe(epochs=epochs, batch_size=4, learning_rate=0.02, seed=seed),
        "fingerprint": "",
        "device": "cpu",
    }
    return train(folder, **arguments | changes)


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    run(folder, scale=1, epochs=15)
    return folder


def test_without_an_epoch_the_model_is_its_start_with_that_runs_scaling(start, tmp_path):
    run(tmp_path, scale=5, epochs=0, seed=1, start_from=start / "model.safetensors")
    ours, theirs = (evaluate(folder, data(5)).predictions for folder in (tmp_path, start))
    np.testing.assert_array_equal(ours, theirs)


def test_fine_tuning_is_ahead_and_its_path_begins_at_the_start(start, tmp_path):
    before = weights(start)
    tuned = run(tmp_path, start_from=start, snapshots=True)
    assert tuned.train_loss[0] < 0.5 * run(tmp_path / "scratch").train_loss[0]
    path = trace(load_run(tmp_path).model, 3, [tmp_path])
    assert len(path) == 4 and weights(start) == before
    first = weight_vector(load_run(start).model.parameters())
    assert torch.equal(load_tensors(path[0], "")[0][VECTOR], first)


def test_a_checkpoint_is_resumed_only_from_the_same_start(start, tmp_path, capsys):
    unbroken, resumed, other = (tmp_path / name for name in "abc")
    run(unbroken, start_from=start)
    run(resumed, epochs=1, start_from=start)
    run(resumed, start_from=start)
    assert "resuming" in capsys.readouterr().err and weights(resumed) == weights(unbroken)
    run(other, seed=1)
    for start_from in (other, None):
        run(resumed, start_from=start_from)
        assert "starting afresh" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "resfno"}, "weights of fno_plain, not of resfno"),
        ({"settings": SETTINGS | {"width": 6}}, "width is 4 there and 6 here"),
        ({"settings": SETTINGS | {"activation": "gelu"}}, "activation is relu there and gelu here"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(start, tmp_path, changes, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, start_from=start, **changes)
    assert not list(tmp_path.iterdir())


def test_a_start_is_never_overwritten_nor_a_checkpoint(start, tmp_path):
    with pytest.raises(ValueError, match="would overwrite its start"):
        run(start, start_from=start)
    with pytest.raises(ValueError, match="is a checkpoint"):
        run(tmp_path, start_from=start / "checkpoint.safetensors")
