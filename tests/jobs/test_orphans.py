import os
import shutil
from pathlib import Path

import pytest

from wavecast.jobs import orphans


@pytest.fixture
def queue(tmp_path, monkeypatch):
    """A mock Slurm with one job, which a killed run in the working directory left."""
    queue = tmp_path / "queue"
    queue.write_text("41\n")
    commands = {"squeue": f"cat '{queue}'", "scancel": f": > '{queue}'"}
    for name, action in commands.items():
        (tmp_path / name).write_text(f'#!/bin/sh\ncase "$*" in *--name=old*) {action};; esac\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    orphans.note_slurm_jobs("old")
    return queue


def test_a_run_first_ends_the_slurm_jobs_of_a_killed_one(queue):
    orphans.claim_directory()
    assert queue.read_text() == ""
    assert not orphans.SLURM_RUN.exists()


def test_a_run_in_a_copy_leaves_the_originals_jobs_alone(queue, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path.cwd(), queue.with_name("copy")))
    orphans.claim_directory()
    assert queue.read_text() == "41\n"


def test_a_refused_run_leaves_the_live_ones_jobs_alone(queue):
    assert orphans.hold(orphans.RUN_LOCK)
    with pytest.raises(SystemExit, match="Another run"):
        orphans.claim_directory()
    assert queue.read_text() == "41\n"


@pytest.mark.parametrize("scancel", ["exit 1", "exit 0"])
def test_jobs_that_cannot_be_ended_stop_the_run_with_the_remedy(queue, monkeypatch, scancel):
    queue.with_name("scancel").write_text(f"#!/bin/sh\n{scancel}\n")
    monkeypatch.setattr(orphans, "CANCELLING_SECONDS", 0.5)
    with pytest.raises(SystemExit, match="Give `scancel --name=old`.* delete .snakemake/"):
        orphans.claim_directory()
    assert orphans.SLURM_RUN.exists()
