import json
import subprocess
import sys

from filelock import FileLock

from wavecast.datasets.reading import Store
from wavecast.digests import settings_digest
from wavecast.stages.__main__ import LOCKS, THREAD_VARIABLES


def test_a_job_waits_for_its_orphan_and_then_clears_what_that_left(tmp_path):
    output = {"shard": "a.zarr"}
    settings = {"samples": [0, 2], "law": {"shape": [4, 4]}}
    arguments = {"input": {}, "output": output, "options": {}}
    partial = tmp_path / ".a.zarr.orphan.partial"
    partial.mkdir()
    with FileLock(tmp_path / LOCKS / f"{settings_digest(output)}.lock"):
        command = [sys.executable, "-m", "wavecast.stages", "speeds", "1"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        job = subprocess.Popen(command, cwd=tmp_path, **pipes)
        job.stdin.write(f"{json.dumps(settings)}\n{json.dumps(arguments)}\n")
        job.stdin.close()
        assert job.stdout.readline().startswith("Waiting for the speeds job")
        assert partial.exists()
    with job:
        assert job.wait() == 0
    assert Store(tmp_path / "a.zarr")["speed"].shape == (2, 4, 4)
    assert not partial.exists()


def test_a_full_disk_is_named_with_its_remedy(tmp_path):
    code = (
        "import runpy, wavecast.stages.speeds as stage;"
        "stage.run = lambda *_, **__: open('/dev/full', 'wb', 0).write(b'x');"
        "runpy.run_module('wavecast.stages', run_name='__main__')"
    )
    lines = '{}\n{"input": {}, "output": {"shard": "a"}, "options": {}}\n'
    command = [sys.executable, "-c", code, "speeds", "1"]
    job = subprocess.run(command, cwd=tmp_path, input=lines, capture_output=True, text=True)
    assert job.returncode == 1
    assert job.stderr.endswith("The disk is full. Make room, and give the same command again.\n")


def test_the_libraries_obey_the_thread_variables(monkeypatch):
    for name in THREAD_VARIABLES:
        monkeypatch.setenv(name, "7")
    code = (
        "import dask, numba, zarr; print(numba.config.NUMBA_NUM_THREADS, "
        "dask.config.get('num_workers'), zarr.config.get('threading.max_workers'))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "7 7 7\n"
