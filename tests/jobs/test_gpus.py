import os
import subprocess
import sys

import pytest

from wavecast.jobs import gpus


@pytest.fixture
def start_job(tmp_path, monkeypatch):
    monkeypatch.setenv(gpus.PLACES, "")
    jobs = []

    def start(wanted=True):
        """A process that holds its place, and the GPUs that it sees."""
        code = (
            f"import os; from wavecast.jobs import gpus; gpus.take_place({wanted});"
            "print('sees', os.environ[gpus.VISIBLE], flush=True); input()"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        jobs.append(job := subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes))
        return job, next(line for line in job.stdout if line.startswith("sees")).split()[1:]

    yield start
    for job in jobs:
        job.kill()
        job.communicate()


def test_jobs_spread_over_the_gpus_and_a_killed_one_frees_its_own(start_job):
    gpus.share_out(["3", "5"], 3)
    jobs, seen = zip(*(start_job() for _ in range(3)), strict=True)
    assert seen == (["3"], ["5"], ["3"])
    assert start_job(wanted=False)[1] == []
    jobs[1].kill()
    assert start_job()[1] == ["5"]


def test_a_cluster_job_keeps_the_gpu_that_slurm_gave_it(monkeypatch):
    monkeypatch.delenv(gpus.PLACES, raising=False)
    monkeypatch.setenv(gpus.VISIBLE, "2")
    gpus.take_place(True)
    assert os.environ[gpus.VISIBLE] == "2"


@pytest.mark.parametrize(
    ("listed", "built", "expected"),
    [("(null)\n", True, False), ("(null)\ngpu:a100:4\n", True, True), ("gpu:1\n", False, False)],
)
def test_a_clusters_gpus_count_only_if_torch_can_use_them(monkeypatch, listed, built, expected):
    monkeypatch.setattr(subprocess, "check_output", lambda *_, **__: listed)
    monkeypatch.setattr(gpus, "_torch_has_cuda", lambda: built)
    assert gpus.slurm_has_gpus() == expected


def test_the_build_is_read_as_torch_reports_it():
    import torch

    assert gpus._torch_has_cuda() == torch.backends.cuda.is_built()
