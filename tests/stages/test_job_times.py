from pathlib import Path

import psutil
import pytest

from wavecast.stages.job_times import job_times, recorded
from wavecast.stages.page import _with_all_epochs


def test_only_the_last_finished_attempt_at_a_present_result_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for stage, file in [("old", "a/x"), ("new", "a/x"), ("gone", "a/y"), ("other", "ab/x")]:
        with recorded(stage, {"files": [file]}):
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).touch()
    with pytest.raises(ZeroDivisionError), recorded("failed", {"file": "a/x"}):
        raise ZeroDivisionError
    Path("a/y").unlink()
    assert [job["stage"] for job in job_times(["a"])] == ["new"]


def test_the_peak_memory_is_recorded_in_megabytes_beside_the_limits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with recorded("any", {"file": "."}, {"mem_mb": 7}):
        resident = psutil.Process().memory_info().rss / 1e6
    (job,) = job_times(["."])
    assert 0.9 * resident < job["megabytes"] < psutil.virtual_memory().total / 1e6
    assert job["limits"] == {"mem_mb": 7}


def test_a_resumed_training_counts_the_epochs_of_earlier_jobs(tmp_path):
    (tmp_path / "history.csv").write_text("seconds,core_seconds\n100,150\n200,\n")
    job = {"output": str(tmp_path / "model.safetensors"), "seconds": 3, "core_seconds": 2}
    counted = _with_all_epochs(job | {"stage": "train"})
    assert (counted["seconds"], counted["core_seconds"]) == (300, 150)
    assert _with_all_epochs(job | {"stage": "landscape"})["seconds"] == 3
