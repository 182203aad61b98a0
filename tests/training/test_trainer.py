import itertools
import re
import shutil
import signal
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import wavecast
from wavecast.evaluation import evaluate
from wavecast.models.fourier import FourierOperator
from wavecast.training import checkpoints, loop, precision, progress, streaming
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
TIMES = ["seconds", "core_seconds"]
RELEASED = Path(__file__).parent / "released"
RELEASED_SETTINGS = {"width": 4, "modes": 2, "depth": [1, 1], "padding": 1, "drop_path": 0.0}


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
    step, count = loop.Loop.step, itertools.count(1)

    def watched(self, batch):
        if next(count) == number:
            action(self.model)
        return step(self, batch)

    monkeypatch.setattr(loop.Loop, "step", watched)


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
    assert list(history) == ["epoch", "learning_rate", "train_loss", "validation_loss", *TIMES]
    assert (history[TIMES] > 0).all(axis=None)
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
        pd.read_csv(f / "history.csv").drop(columns=TIMES) for f in (tmp_path, unbroken)
    )
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_a_finished_run_is_not_trained_again(tmp_path, unbroken, monkeypatch):
    run(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    monkeypatch.setattr(loop.Loop, "step", None)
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
        {"recipe": {"precision": "float32"}},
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


def test_more_epochs_go_on_from_a_finished_run(tmp_path, unbroken, capsys):
    run(tmp_path, {"epochs": 2})
    run(tmp_path)
    assert "resuming after step 10," in capsys.readouterr().err
    assert weights(tmp_path) == weights(unbroken)


def test_a_stopped_run_can_end_at_its_last_whole_epoch_and_still_go_on(tmp_path, unbroken, capsys):
    folder = tmp_path / "stopped"
    run(tmp_path, {"epochs": 2})
    interrupt(folder, 13, checkpoint_seconds=0)
    interrupt(folder, 2, checkpoint_seconds=0)
    run(folder, {"epochs": 2})
    assert weights(folder) == weights(tmp_path)
    run(folder)
    assert capsys.readouterr().err.count("resuming after step 13,") == 2
    assert weights(folder) == weights(unbroken)


def test_fewer_epochs_start_afresh_and_keep_the_longer_runs_checkpoint(tmp_path, unbroken):
    shutil.copytree(unbroken, tmp_path, dirs_exist_ok=True)
    assert len(run(tmp_path, {"epochs": 1})) == 1
    kept = tmp_path / "checkpoint_after_4_epochs.safetensors"
    assert kept.read_bytes() == (unbroken / "checkpoint.safetensors").read_bytes()


def test_a_streamed_run_resumes_and_ends_as_the_resident_one(tmp_path, unbroken):
    interrupt(tmp_path, 13, checkpoint_seconds=0, stream=True)
    run(tmp_path, stream=True)
    assert weights(tmp_path) == weights(unbroken)
    assert {path.name for path in tmp_path.iterdir()} == FINISHED


@pytest.mark.parametrize(("spare", "streams"), [(0, False), (-1, True)])
def test_samples_stream_when_they_need_over_half_of_the_memory(
    tmp_path, monkeypatch, capsys, spare, streams
):
    needed = (23 + 6) * (1 + 2) * 8 * 8 * 4
    monkeypatch.setattr(streaming, "available_bytes", lambda: 2 * needed + spare)
    run(tmp_path, {"epochs": 1})
    assert ("streaming" in capsys.readouterr().err) == streams


def test_streaming_to_a_full_disk_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.raises(ValueError, match="Make room there, or set max_training_samples"):
        run(tmp_path, stream=True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("wanted", "tolerance"), [("float32", 1e-3), ("bfloat16", 5e-2)])
def test_a_resumed_run_of_cuda_graphs_follows_the_eager_one(
    tmp_path, monkeypatch, stream, wanted, tolerance
):
    arguments = {"recipe": {"precision": wanted}, "device": "cuda", "stream": stream}
    interrupt(tmp_path / "graphs", 8, checkpoint_seconds=0, **arguments)
    graphs = run(tmp_path / "graphs", **arguments)
    monkeypatch.setattr(FourierOperator, "capturable", False)
    eager = run(tmp_path / "eager", **arguments)
    pd.testing.assert_frame_equal(
        graphs.drop(columns=TIMES), eager.drop(columns=TIMES), rtol=tolerance
    )


def test_short_epochs_are_not_all_written(tmp_path, monkeypatch):
    steps = []
    monkeypatch.setattr(
        checkpoints, "save_tensors", lambda _, __, record: steps.append(record["position"]["step"])
    )
    run(tmp_path, checkpoint_seconds=np.inf)
    assert steps == [5, 20]


@pytest.mark.parametrize(
    ("wanted", "features", "takes", "used"),
    [
        ("auto", ["+avx512bf16", "+sse4a"], True, "bfloat16"),
        ("auto", ["-avx512bf16", "+sse4a"], True, "float32"),
        ("auto", ["+avx512bf16", "-sse4a"], True, "float32"),
        ("float32", ["+avx512bf16", "+sse4a"], True, "float32"),
        ("bfloat16", [], True, "bfloat16"),
        ("bfloat16", ["+avx512bf16", "+sse4a"], False, "float32"),
    ],
)
def test_only_the_forward_pass_of_a_step_takes_the_recorded_precision(
    tmp_path, monkeypatch, wanted, features, takes, used
):
    seen = set()

    def watch(owner, method, name):
        def watched(self, *arguments):
            seen.add((name(self), torch.is_autocast_enabled("cpu")))
            return original(self, *arguments)

        original = getattr(owner, method)
        monkeypatch.setattr(owner, method, watched)

    watch(FourierOperator, "forward", lambda model: "step" if model.training else "validation")
    watch(WavefieldTask, "loss", lambda task: "loss")
    monkeypatch.setattr(precision, "simd", SimpleNamespace(FEATURES=features))
    monkeypatch.setattr(FourierOperator, "takes_bfloat16", takes)
    run(tmp_path, {"epochs": 1, "precision": wanted})
    assert seen == {("step", used == "bfloat16"), ("validation", False), ("loss", False)}
    assert wavecast.load(tmp_path).record["precision"] == used
    stored, _ = load_tensors(tmp_path / "checkpoint.safetensors", "")
    assert {tensor.dtype for tensor in stored.values()} == {torch.float32}


def test_released_weights_still_give_their_validation_loss():
    errors, _ = evaluate(RELEASED, samples(6, seed=1), device="cpu")
    recorded = pd.read_csv(RELEASED / "history.csv").validation_loss.iloc[-1]
    assert errors.rel_l2.mean() == pytest.approx(recorded, rel=1e-5)


def test_a_released_checkpoint_ends_as_the_released_run(tmp_path, capsys):
    shutil.copy(RELEASED / "checkpoint.safetensors", tmp_path)
    history = run(tmp_path, settings=RELEASED_SETTINGS)
    assert "resuming after step 12," in capsys.readouterr().err
    ours, theirs = (load_tensors(f / "model.safetensors", "") for f in (tmp_path, RELEASED))
    assert ours[1]["precision"] == "float32"
    torch.testing.assert_close(ours[0], theirs[0], rtol=0, atol=1e-4)
    released = pd.read_csv(RELEASED / "history.csv")
    np.testing.assert_allclose(history.train_loss, released.train_loss, rtol=1e-4)


def test_no_epochs_save_the_model_that_training_starts_from(tmp_path, monkeypatch):
    assert run(tmp_path / "untrained", {"epochs": 0}).empty
    initial = {}
    at_step(monkeypatch, 1, lambda model: initial.update(deepcopy(model.state_dict())))
    run(tmp_path / "trained", {"epochs": 1})
    saved, _ = load_tensors(tmp_path / "untrained/model.safetensors", "")
    torch.testing.assert_close(saved, initial, rtol=0, atol=0)


def test_a_run_is_written_where_load_looks_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    run("~/mine", {"epochs": 0})
    assert wavecast.load("~/mine").task == TASK


def test_a_cap_reads_only_the_first_samples(tmp_path, unbroken):
    longer = {"training": samples(30, seed=0), "validation": samples(9, seed=1)}
    longer["training"]["speed"][23:] = longer["validation"]["speed"][6:] = np.nan
    history = run(tmp_path, {"max_training_samples": 23, "max_validation_samples": 6}, **longer)
    expected = pd.read_csv(unbroken / "history.csv").validation_loss
    np.testing.assert_allclose(history.validation_loss, expected, rtol=1e-12)
    assert wavecast.load(tmp_path).record["samples"] == {"training": 23, "validation": 6}


def test_mean_field_answers_the_training_sets_mean_whatever_the_speed(tmp_path):
    training, test = samples(300, seed=0), samples(3, seed=2)  # more than a block
    assert len(run(tmp_path, model="mean_field", settings={}, training=training)) == 1
    mean = np.broadcast_to(training["pressure"].mean(0), (3, 1, 8, 8))
    np.testing.assert_allclose(evaluate(tmp_path, test).predictions, mean, atol=1e-7)
    predicted = wavecast.load(tmp_path).predict(test["speed"][:, ::2, ::2], spacing=150 / 7)
    np.testing.assert_allclose(predicted, mean, atol=1e-5)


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
