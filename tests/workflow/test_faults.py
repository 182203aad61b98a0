import os
import random
import re
import shutil
import signal
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from filelock import FileLock

from wavecast.stages.__main__ import LOCKS

RUN = "results/tiny/runs/15hz/fno/seed_1"
WEIGHTS = f"{RUN}/model.safetensors"
EPOCHS = 200
LONGER = f"training: {{epochs: {EPOCHS}}}"


@pytest.fixture(scope="module")
def killed(first_run, tmp_path_factory):
    """Snakemake and its training job, both ended by SIGKILL after the first checkpoint."""
    workflow = first_run[0].copy(tmp_path_factory.mktemp("killed") / "study")
    (workflow.folder / RUN / "checkpoint.safetensors").unlink()  # that of the finished run
    process = workflow.start(WEIGHTS, change=LONGER)
    while not (workflow.folder / RUN / "checkpoint.safetensors").exists():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not (workflow.folder / WEIGHTS).exists()
    return workflow


def test_the_same_command_resumes_a_killed_training(killed, tmp_path):
    workflow = killed.copy(tmp_path / "study")
    assert re.search("resuming after step [1-9]", workflow.run(WEIGHTS, change=LONGER))
    assert pd.read_csv(workflow.folder / RUN / "history.csv").epoch.tolist() == [
        *range(1, EPOCHS + 1)
    ]


def test_a_checkpoint_from_other_data_is_not_resumed(killed, tmp_path):
    # The model, task, recipe and sample counts are unchanged: only the fingerprint can tell.
    console = killed.copy(tmp_path / "study").run(WEIGHTS, change=LONGER + "\nspeeds: {seed: 1}")
    assert "starting afresh" in console
    assert "resuming" not in console


def test_a_bad_config_stops_before_any_job_with_a_short_message(workflow):
    console = workflow.run(change="training: {learning_rat: 1e-3}", fails=True)
    assert console.endswith(
        "The config cannot run:\n"
        "  training.learning_rat is not a setting. Did you mean learning_rate?\n"
    )
    assert len(console.splitlines()) <= 4


def test_a_deleted_data_set_is_remade_as_the_message_says(workflow):
    shutil.rmtree(workflow.folder / "data/tiny/15hz/family_2.zarr")
    assert "solved" not in workflow.run("data")
    assert (workflow.folder / "data/tiny/15hz/family_2.zarr/zarr.json").exists()


def test_a_failing_jobs_cause_is_on_the_console(workflow):
    (workflow.folder / "data/tiny/15hz/test.zarr/pressure/c/0/0/0/0").unlink()
    target = "results/tiny/evaluations/15hz/seed_1/test.csv"
    console = workflow.run(target, "--force", fails=True)
    assert "test.zarr: the pressure of samples 0-2 is missing, truncated or altered" in console


def test_old_weights_are_not_scored_under_new_settings_when_records_are_lost(workflow):
    shutil.rmtree(workflow.folder / ".snakemake")
    target = "results/tiny/evaluations/15hz/seed_1/test.csv"
    console = workflow.run(target, "--force", change="training: {learning_rate: 0.1}", fails=True)
    assert "model.safetensors is out of date" in console


def test_a_second_run_in_one_directory_is_refused_and_deletes_nothing(workflow):
    with FileLock(workflow.folder / ".snakemake/wavecast/run.lock"):
        console = workflow.run(change=LONGER, fails=True)
    assert "Another run is using this directory" in console
    assert (workflow.folder / WEIGHTS).exists()


def test_a_job_ends_with_a_snakemake_that_is_killed_alone(workflow):
    with workflow.start(WEIGHTS, change="training: {epochs: 10000000}") as process:
        try:
            next(line for line in process.stdout if "training samples" in line)
            jobs = psutil.Process(process.pid).children(recursive=True)
            assert any("wavecast.stages" in job.cmdline() for job in jobs)
            process.kill()
            # This returns when the last process that holds the console has ended.
            process.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert not (workflow.folder / WEIGHTS).exists()


def test_what_was_built_on_a_failed_jobs_old_result_does_not_pass_as_current(workflow):
    shard = "data/tiny/shards/speeds/training/16x16/test"
    (made,) = (workflow.folder / shard).glob("*.zarr")
    target = str(made.relative_to(workflow.folder))
    blocked = workflow.folder / LOCKS
    shutil.rmtree(blocked)
    blocked.touch()  # so that the job fails
    workflow.run(target, "--force", "--no-hooks", fails=True)
    blocked.unlink()
    pending = workflow.pending()
    assert pending["speeds"] == {target}
    assert "page" in pending


def test_the_short_drill(repository, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(repository / "drills")
    from faults import Study, contents, kill_often, require_same, unbroken

    preset = repository / "tests/workflow/tiny.yaml"
    arguments = ["data/tiny/15hz/train.zarr", "--cores", "2", "--configfile", str(preset)]
    whole, broken = (Study(tmp_path / name, tmp_path / f"{name}.txt", arguments) for name in "ab")
    timeline = unbroken(whole)
    expected = contents(whole.folder)
    kill_often(broken, expected, *timeline, each=1, draw=random.Random(0))

    chunk = broken.folder / "data/tiny/15hz/train.zarr/pressure/c/0/0/0/0"
    chunk.write_bytes(chunk.read_bytes()[:-1])
    with pytest.raises(SystemExit, match="1 files"):
        require_same(broken.folder, expected)
