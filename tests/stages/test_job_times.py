from pathlib import Path

import pytest

from wavecast.stages.job_times import job_times, recorded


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
