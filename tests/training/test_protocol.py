"""Early stopping, clipping and schedules, on the task of mapping one field to another."""

import itertools
from copy import deepcopy

import numpy as np
import pytest
import torch

import wavecast
from wavecast.analysis.landscape_trajectory import whole_trajectory
from wavecast.evaluation import evaluate, rollout_errors
from wavecast.training import loop
from wavecast.training.examples import Examples
from wavecast.training.field_task import FieldTask
from wavecast.training.recipe import Recipe
from wavecast.training.steps import training_step
from wavecast.training.storage import load_tensors
from wavecast.training.trainer import train

TASK = FieldTask(shape=(16,))
SMALL = {"width": 6, "hidden": 8, "modes": 4, "depth": 2}
STEPS_AN_EPOCH = 3


def shifted(count, seed):
    phase = np.random.default_rng(seed).uniform(0, 7, (count, 1)) + np.arange(16) * np.pi / 8
    return {"field": 3 + 2 * np.sin(phase), "target": 3 + 2 * np.cos(phase)}


def run(folder, recipe, **changes):
    usual = {"batch_size": 4, "learning_rate": 0.01, "precision": "float32"}
    arguments = {
        "model": "bfno",
        "settings": SMALL,
        "task": TASK,
        "training": shifted(12, 0),
        "validation": shifted(4, 1),
        "recipe": Recipe(**usual | recipe),
        "fingerprint": "",
        "device": "cpu",
    }
    return train(folder, **arguments | changes)


def stored(folder):
    tensors, record = load_tensors(folder / "model.safetensors", "")
    return {name: tensor.tolist() for name, tensor in tensors.items()}, record["outcome"]


def validates_as(monkeypatch, losses):
    remaining = iter(losses)
    monkeypatch.setattr(loop, "mean_loss", lambda *_: torch.tensor(next(remaining)))


def before_step(monkeypatch, number, action):
    step = loop.Loop.step

    def watched(self, batch):
        if self.position.step == number:
            action(self.model)
        return step(self, batch)

    monkeypatch.setattr(loop.Loop, "step", watched)


STOPPING = {"epochs": 50, "validate_every": 2, "patience": 6, "min_improvement": 0.1}
# The third is lower than the second, but by too little. The sixth comes too late.
LOSSES = [1.0, 0.5, 0.4375, 0.75, 0.4375, 0.125]


def test_a_stalled_run_stops_and_keeps_its_last_real_improvement(tmp_path, monkeypatch):
    run(tmp_path / "four epochs", {"epochs": 4})
    validates_as(monkeypatch, LOSSES)
    history = run(tmp_path, STOPPING, snapshots=True)
    assert list(history.dropna()["epoch"]) == [2, 4, 6, 8, 10] and len(history) == 10
    weights, outcome = stored(tmp_path)
    assert weights == stored(tmp_path / "four epochs")[0]
    assert outcome == {"ended": "early", "epochs": 10, "kept_epoch": 4, "validation_loss": 0.5}
    snapshots, exact = whole_trajectory(tmp_path, replay=None)
    assert (len(snapshots), exact) == (5, True)


@pytest.mark.parametrize("step", [4 * STEPS_AN_EPOCH, 6 * STEPS_AN_EPOCH + 2])
def test_a_resumed_run_keeps_its_best_and_a_stopped_one_stays_stopped(tmp_path, monkeypatch, step):
    validates_as(monkeypatch, LOSSES[:5] * 2)
    run(tmp_path / "unbroken", STOPPING)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        before_step(patch, step, interrupt)
        run(tmp_path, STOPPING, checkpoint_seconds=0)
    for _ in range(2):
        run(tmp_path, STOPPING)
        assert stored(tmp_path) == stored(tmp_path / "unbroken")


def test_the_recorded_validation_loss_is_that_of_the_kept_weights(tmp_path):
    history = run(tmp_path, {"epochs": 7, "validate_every": 5, "patience": 100})
    assert list(history.dropna()["epoch"]) == [5, 7]
    measured = evaluate(tmp_path, shifted(4, 1)).errors["rel_l2"].mean()
    assert stored(tmp_path)[1]["validation_loss"] == pytest.approx(measured)


def test_changing_epochs_gives_what_a_run_of_that_length_would(tmp_path):
    recipe = {"validate_every": 5, "patience": 100, "min_improvement": 10}
    for epochs in (3, 10):
        run(tmp_path / f"fresh {epochs}", recipe | {"epochs": epochs})
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        before_step(patch, 3 * STEPS_AN_EPOCH + 1, lambda _: 1 / 0)
        run(tmp_path, recipe | {"epochs": 10}, checkpoint_seconds=0)
    for epochs, kept in [(3, 3), (10, 5)]:
        run(tmp_path, recipe | {"epochs": epochs})
        assert stored(tmp_path) == stored(tmp_path / f"fresh {epochs}")
        assert stored(tmp_path)[1]["kept_epoch"] == kept


def test_a_trial_that_diverges_keeps_its_best_weights(tmp_path, monkeypatch):
    run(tmp_path / "two epochs", {"epochs": 2})
    validates_as(monkeypatch, [0.5, 0.25])
    before_step(monkeypatch, 7, lambda model: model.lift[0].bias.data.fill_(torch.nan))
    run(tmp_path, {"epochs": 9, "patience": 5}, may_diverge=True)
    weights, outcome = stored(tmp_path)
    assert weights == stored(tmp_path / "two epochs")[0]
    assert (outcome["ended"], outcome["kept_epoch"]) == ("diverged", 2)


def test_one_that_diverges_at_once_has_no_weights_to_load(tmp_path):
    run(tmp_path, {"epochs": 2, "patience": 5, "learning_rate": 1e30}, may_diverge=True)
    assert stored(tmp_path)[1]["validation_loss"] is None
    with pytest.raises(ValueError, match="diverged, and left no weights"):
        wavecast.load(tmp_path)


@pytest.mark.parametrize("clip", [0.05, 1e6])
@pytest.mark.parametrize("summed", [True, False])
def test_clipping_bounds_the_gradient_that_is_descended(clip, summed):
    torch.manual_seed(0)
    model = wavecast.build_model("fno_plain", **SMALL)
    batch, peer = Examples(*TASK.examples(shifted(8, 0))), deepcopy(model)
    TASK.loss(peer(batch.inputs["field"]), batch.targets).sum().div(1 if summed else 8).backward()
    entries = torch.cat([p.grad.flatten() for p in peer.parameters()]).clamp(-clip, clip)
    expected = entries * min(1, clip / entries.norm())
    training_step(
        model, TASK, torch.optim.SGD(model.parameters(), lr=0), batch, summed=summed, clip=clip
    )
    found = torch.cat([p.grad.flatten() for p in model.parameters()])
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-5)


def test_the_rate_warms_up_and_then_follows_torchs_cosine():
    recipe = Recipe(epochs=13, warmup_epochs=3, cosine_epochs=10, learning_rate=2, decay_factor=1)
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=2)
    schedule, cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 10), []
    for _ in range(10):
        cosine += schedule.get_last_lr()
        optimiser.step()
        schedule.step()
    assert list(map(recipe.learning_rate_at, range(13))) == pytest.approx([0.5, 1, 1.5, *cosine])
    with pytest.raises(ValueError, match="epochs is 14, but must be at most 13"):
        Recipe(epochs=14, warmup_epochs=3, cosine_epochs=10)


def test_a_normalised_model_ignores_the_datas_units_and_adds_noise_only_in_training(tmp_path):
    data, settings = shifted(12, 0), SMALL | {"normalise": True, "input_noise": 0.1}
    answers = []
    for scale, offset in [(1, 0), (50, -7)]:
        scaled = {name: scale * array + offset for name, array in data.items()}
        run(tmp_path, {"epochs": 0}, model="ffno", settings=settings, training=scaled)
        surrogate = wavecast.load(tmp_path)
        answers.append((surrogate.predict(scaled["field"]) - offset) / scale)
    np.testing.assert_allclose(*answers, atol=1e-5)
    np.testing.assert_allclose(surrogate.model.moments, [143, 100 / 2**0.5], rtol=1e-5)
    noise = surrogate.model.train().features(torch.full((4096,), 143.0))
    assert noise.std().item() == pytest.approx(0.1, rel=0.05)


def test_a_rollout_feeds_the_model_its_own_answers(tmp_path):
    run(tmp_path, {"epochs": 2})
    trajectories = np.random.default_rng(0).normal(size=(70, 4, 16)).astype(np.float32)
    errors, surrogate = rollout_errors(tmp_path, trajectories), wavecast.load(tmp_path)
    for sample, step in itertools.product([0, 69], [1, 3]):
        truth = trajectories[sample, step]
        miss = surrogate.predict(trajectories[sample, 0], steps=step) - truth
        assert errors[sample, step - 1] == pytest.approx(
            np.linalg.norm(miss) / np.linalg.norm(truth), rel=1e-4
        )
    with pytest.raises(ValueError, match=r"shape \(2, 8\), but the model was trained on \(16,\)"):
        surrogate.predict(np.ones((2, 8)))
