"""Snapshots of real trainings, through all that can happen to a run."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from wavecast.analysis.landscape_file import read_landscape
from wavecast.analysis.landscape_trajectory import REPLAY, whole_trajectory
from wavecast.digests import settings_digest
from wavecast.stages import landscape as stage
from wavecast.training import loop
from wavecast.training.recipe import Recipe
from wavecast.training.runs import load_run
from wavecast.training.snapshots import VECTOR, snapshot_path
from wavecast.training.storage import load_tensors
from wavecast.training.tasks import WavefieldTask
from wavecast.training.trainer import train

TASK = WavefieldTask(
    extent=(150, 150),
    frequency=15,
    sources=[(70, 10)],
    amplitude=1,
    speed_shape=(8, 8),
    receiver_shape=(8, 8),
)
SPEED = np.random.default_rng(0).uniform(1500, 5000, (6, 8, 8))
EPOCHS, STEPS_AN_EPOCH = 4, 2


def run(folder, epochs=EPOCHS, *, amplitude=1.0, **changes):
    data = {"speed": SPEED, "pressure": amplitude * np.exp(5e-4j * SPEED[:, None])}
    arguments = {
        "model": "sfno_eps_v2",
        "settings": {"width": 4, "modes": 2, "depth": [1, 1], "padding": 1},
        "recipe": Recipe(epochs=epochs, batch_size=3, learning_rate=0.02),
        "fingerprint": "data and code",
        "snapshots": True,
    }
    train(folder, task=TASK, training=data, validation=data, device="cpu", **arguments | changes)


def interrupt(folder, after_steps, **changes):
    step = loop.Loop.step

    def stopping(self, batch):
        if self.position.step == after_steps:
            raise KeyboardInterrupt
        return step(self, batch)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.Loop, "step", stopping)
        run(folder, checkpoint_seconds=0, **changes)


def final_weights(folder):
    return torch.cat([weight.flatten() for weight in load_run(folder, "cpu").model.parameters()])


def follow(folder, **changes):
    """The trajectory's weights, whether it is exact, and the epochs of each replay."""
    replays = []

    def replay(copy, epochs):
        replays.append(epochs)
        run(copy, epochs, **changes)

    before = {file: file.read_bytes() for file in folder.glob("*.*")}
    files, exact = whole_trajectory(folder, replay)
    assert {file: file.read_bytes() for file in folder.glob("*.*")} == before
    return [load_tensors(file, "")[0][VECTOR].tolist() for file in files], exact, replays


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Found without snapshots: as the results of runs of every length."""
    folder, weights = tmp_path_factory.mktemp("lengths"), []
    for epochs in range(EPOCHS + 1):
        run(folder / str(epochs), epochs, snapshots=False)
        weights.append(final_weights(folder / str(epochs)).tolist())
    assert not list(folder.rglob("snapshots"))
    return weights


def test_snapshots_are_the_weights_of_each_epoch_and_change_none(tmp_path, path):
    run(tmp_path / "with")
    run(tmp_path / "without", snapshots=False)
    assert follow(tmp_path / "with") == (path, True, [])
    assert len({file.read_bytes() for file in tmp_path.glob("*/model.safetensors")}) == 1


@pytest.mark.parametrize("steps", [1, 2, 5, 7])
def test_they_survive_an_interruption(tmp_path, path, steps):
    interrupt(tmp_path, steps)
    run(tmp_path)
    assert follow(tmp_path) == (path, True, [])


def test_they_survive_a_kill_while_one_is_written(tmp_path, path):
    command = [sys.executable, __file__, str(tmp_path), str(torch.get_num_threads())]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert list(tmp_path.glob("snapshots/.epoch_0003*.partial"))
    run(tmp_path)
    assert follow(tmp_path) == (path, True, [])
    assert len(list((tmp_path / "snapshots").iterdir())) == EPOCHS + 1


def test_they_follow_a_run_that_is_lengthened_ended_early_and_shortened(tmp_path, path):
    run(tmp_path, 2)
    interrupt(tmp_path, 3 * STEPS_AN_EPOCH + 1)
    for epochs in (3, 4, 2):
        run(tmp_path, epochs)
        assert follow(tmp_path) == (path[: epochs + 1], True, [])


def test_a_run_without_them_is_replayed_once(tmp_path, path):
    run(tmp_path, snapshots=False)
    assert follow(tmp_path) == (path, True, [EPOCHS])
    assert follow(tmp_path) == (path, True, [])
    shutil.rmtree(tmp_path / REPLAY / "snapshots")
    assert follow(tmp_path)[:2] == (path, True)


def test_only_the_epochs_before_they_were_turned_on_are_replayed(tmp_path, path):
    interrupt(tmp_path, 2 * STEPS_AN_EPOCH + 1, snapshots=False)
    run(tmp_path)
    assert follow(tmp_path) == (path, True, [2])


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda file: file.write_bytes(file.read_bytes()[:-9]),
        lambda file: file.write_bytes(file.read_bytes()[:-4] + b"\0\0\0\1"),
    ],
)
@pytest.mark.parametrize("epoch", [0, 2])
def test_a_lost_or_damaged_one_is_made_again(tmp_path, path, harm, epoch):
    run(tmp_path)
    harm(snapshot_path(tmp_path, epoch))
    assert follow(tmp_path) == (path, True, [max(epoch, 1)])


def test_another_fingerprints_are_deleted(tmp_path, path):
    run(tmp_path, 6, amplitude=2, fingerprint="other data")
    run(tmp_path)
    assert follow(tmp_path) == (path, True, [])
    assert len(list((tmp_path / "snapshots").iterdir())) == EPOCHS + 1


def test_those_of_an_earlier_attempt_are_not_taken(tmp_path, path):
    """The amplitude stands for a GPU's rounding: it changes the weights, and no fingerprint."""
    run(tmp_path, amplitude=1.01)
    (tmp_path / "checkpoint.safetensors").unlink()
    run(tmp_path, 2, snapshots=False)
    run(tmp_path)
    assert follow(tmp_path) == (path, True, [2])


def test_a_replay_that_goes_another_way_is_given_whole_and_says_so(tmp_path, path):
    run(tmp_path, 2, amplitude=1.01, snapshots=False)
    run(tmp_path, amplitude=1.01)
    assert follow(tmp_path) == (path, False, [2, EPOCHS])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop.Loop, "step", None)
        assert follow(tmp_path)[:2] == (path, False)


@pytest.mark.parametrize(
    ("epochs", "changes", "reason"),
    [
        (0, {}, "at least 2 epochs, and this model had 0"),
        (1, {}, "at least 2 epochs, and this model had 1"),
        (3, {"model": "mean_field", "settings": {}}, "no weights"),
    ],
)
def test_a_run_with_no_plane_gets_the_reason_instead(tmp_path, epochs, changes, reason):
    run(tmp_path, epochs, provenance={}, **changes)
    files = {"weights": tmp_path / "model.safetensors", "losses": tmp_path / "landscape.npz"}
    settings = {"trained_with": settings_digest({})}
    stage.run(settings, training=None, validation=None, device="cpu", **files)
    landscape, record = read_landscape(files["losses"])
    assert landscape is None and reason in record["reason"]


def die_while_writing_epoch_3(folder, threads):
    write = Path.write_bytes

    def dying(file, data):
        if file.name == snapshot_path(folder, 3).name:
            write(file, data[: len(data) // 2])
            signal.raise_signal(signal.SIGKILL)
        return write(file, data)

    Path.write_bytes = dying
    torch.set_num_threads(threads)
    run(folder)


if __name__ == "__main__":
    die_while_writing_epoch_3(Path(sys.argv[1]), int(sys.argv[2]))
