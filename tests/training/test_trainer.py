import itertools
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import wavecast
from wavecast.training import loop, progress
from wavecast.training.recipe import Recipe
from wavecast.training.storage import load_tensors
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train

TASK = WavefieldTask(
    extent=(150, 150),
    frequency=15,
    sources=[(70, 10)],
    amplitude=1,
    speed_shape=(16, 16),
    receiver_shape=(8, 8),
)
RECIPE = {"epochs": 4, "batch_size": 5, "learning_rate": 0.02, "decay_every": 3}
FINISHED = {"model.safetensors", "history.csv", "checkpoint.safetensors"}


def samples(count, seed):
    """A smooth pointwise law, which a small model learns in a few steps."""
    coarse = np.random.default_rng(seed).uniform(1500, 5000, (count, 8, 8))
    return {"speed": coarse.repeat(2, 1).repeat(2, 2), "pressure": np.exp(5e-4j * coarse[:, None])}


def run(folder, recipe=None, **changes):
    arguments = {
        "model": "sfno_eps_v2",
        "settings": {"width": 6, "modes": 2, "depth": [1, 2], "padding": 1},
        "task": TASK,
        "training": samples(23, seed=0),
        "validation": samples(6, seed=1),
        "recipe": Recipe(**RECIPE | (recipe or {})),
        "fingerprint": "data and code",
        "device": "cpu",
    }
    return train(folder, **arguments | changes)


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def at_step(monkeypatch, number, action):
    """Call `action(model)` before the trainer's step of that number, counting from 1."""
    step, count = loop.training_step, itertools.count(1)

    def watched(model, *rest):
        if next(count) == number:
            action(model)
        return step(model, *rest)

    monkeypatch.setattr(loop, "training_step", watched)


def interrupt(folder, step, **changes):
    def stop(model):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        at_step(patch, step, stop)
        run(folder, **changes)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    run(folder)
    return folder


def test_a_run_learns_and_leaves_its_weights_and_history(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "BATCH_LINE_SECONDS", 0)
    run(tmp_path, {"epochs": 20, "decay_every": 8}, provenance={"study": "toy"}, label="toy/v2")
    assert {path.name for path in tmp_path.iterdir()} == FINISHED
    history = pd.read_csv(tmp_path / "history.csv")
    assert list(history) == ["epoch", "learning_rate", "train_loss", "validation_loss", "seconds"]
    assert history.epoch.tolist() == list(range(1, 21))
    # The best constant errs by 0.48.
    assert history.validation_loss.iloc[-1] < 0.2
    assert wavecast.load(tmp_path).record["provenance"] == {"study": "toy"}
    line = r"^toy/v2: epoch 2/20  batch 3/5  train_loss [\d.]+  time left \d+:\d\d:\d\d$"
    assert re.search(line, capsys.readouterr().err, re.MULTILINE)


def test_the_seed_alone_decides_the_weights(tmp_path, unbroken):
    before = torch.manual_seed(123).get_state()
    run(tmp_path / "same")
    assert weights(tmp_path / "same") == weights(unbroken)
    assert torch.equal(torch.get_rng_state(), before)
    other = run(tmp_path / "other", {"seed": 1})
    assert abs(other.train_loss - pd.read_csv(unbroken / "history.csv").train_loss).max() > 1e-3


@pytest.mark.parametrize(
    ("step", "checkpoint_seconds", "saved"), [(13, 300, 10), (13, 0, 12), (6, 0, 5), (20, 0, 19)]
)
def test_an_interrupted_run_ends_as_the_unbroken_one(
    tmp_path, unbroken, capsys, step, checkpoint_seconds, saved
):
    interrupt(tmp_path, step, checkpoint_seconds=checkpoint_seconds)
    with pytest.raises(ValueError, match="has not finished"):
        wavecast.load(tmp_path)
    run(tmp_path)
    assert f"resuming after step {saved}," in capsys.readouterr().err
    assert weights(tmp_path) == weights(unbroken)
    ours, theirs = (
        pd.read_csv(f / "history.csv").drop(columns="seconds") for f in (tmp_path, unbroken)
    )
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_a_finished_run_is_not_trained_again(tmp_path, unbroken, monkeypatch):
    run(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    monkeypatch.setattr(loop, "training_step", None)
    run(tmp_path)
    assert weights(tmp_path) == weights(unbroken)


def test_a_run_killed_while_it_writes_a_checkpoint_ends_as_the_unbroken_one(tmp_path, unbroken):
    command = [sys.executable, __file__, str(tmp_path), str(torch.get_num_threads())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as victim:
        try:
            assert victim.stdout.readline() == b"writing\n"
        finally:
            victim.kill()
    assert victim.returncode == -signal.SIGKILL
    assert load_tensors(tmp_path / "checkpoint.safetensors", "")[1]["position"]["step"] == 7
    run(tmp_path)
    assert weights(tmp_path) == weights(unbroken)
    assert {path.name for path in tmp_path.iterdir()} == FINISHED


def test_a_run_stopped_after_its_last_epoch_only_writes_its_results(tmp_path, unbroken, capsys):
    (tmp_path / "history.csv").mkdir()
    with pytest.raises(IsADirectoryError):
        run(tmp_path)
    (tmp_path / "history.csv").rmdir()
    run(tmp_path)
    assert "resuming after step 20," in capsys.readouterr().err
    assert weights(tmp_path) == weights(unbroken)


@pytest.mark.parametrize(
    "earlier",
    [
        {"fingerprint": "other code"},
        {"recipe": {"learning_rate": 0.01}},
        {"settings": {"width": 4, "modes": 2, "depth": 1}},
        {"training": samples(24, seed=0)},
    ],
)
def test_another_runs_checkpoint_is_not_resumed(tmp_path, unbroken, capsys, earlier):
    interrupt(tmp_path, 8, **earlier)
    run(tmp_path)
    assert "starting afresh" in capsys.readouterr().err
    assert weights(tmp_path) == weights(unbroken)


def test_a_damaged_checkpoint_is_reported_and_kept(tmp_path):
    interrupt(tmp_path, 8)
    checkpoint = tmp_path / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-4] + b"flip")
    with pytest.raises(ValueError, match="checkpoint.safetensors is damaged.*Delete it"):
        run(tmp_path)
    assert checkpoint.exists()


@pytest.mark.parametrize(("checkpoint_seconds", "saved"), [(300, 10), (0, 12)])
@pytest.mark.parametrize(
    "ruin",
    [
        lambda model: model.project.bias.data.fill_(torch.inf),
        lambda model: model.project.bias.register_hook(lambda gradient: gradient * torch.nan),
    ],
    ids=["loss", "gradient"],
)
def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(
    tmp_path, unbroken, ruin, checkpoint_seconds, saved
):
    message = f"Lower learning_rate from 0.02.*from step {saved},"
    with pytest.MonkeyPatch.context() as patch, pytest.raises(loop.Diverged, match=message):
        at_step(patch, 13, ruin)
        run(tmp_path, checkpoint_seconds=checkpoint_seconds)
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint.safetensors"]
    run(tmp_path)
    assert weights(tmp_path) == weights(unbroken)


def test_a_huge_learning_rate_diverges_with_a_clear_error(tmp_path):
    with pytest.raises(loop.Diverged, match="No checkpoint was written"):
        run(tmp_path, {"learning_rate": 1e30})


@pytest.mark.parametrize(("device", "message"), [("gpu", "must be auto"), ("cuda:99", "GPUs")])
def test_a_missing_device_is_refused(tmp_path, device, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, device=device)


def wait_to_be_killed(folder, threads):
    """Train until the eighth checkpoint is half written."""
    write, count = Path.write_bytes, itertools.count(1)

    def stalling(path, data):
        if next(count) == 8:
            write(path, data[: len(data) // 2])
            print("writing", flush=True)
            sys.stdin.read()
        return write(path, data)

    Path.write_bytes = stalling
    torch.set_num_threads(int(threads))
    run(Path(folder), checkpoint_seconds=0)


if __name__ == "__main__":
    wait_to_be_killed(*sys.argv[1:])
