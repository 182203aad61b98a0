"""Run one job: `python -m wavecast.stages STAGE THREADS`, with two lines of JSON on stdin.

The first line holds the settings. The second holds the named input and output paths, options, and
the job's limits.
"""

import errno
import gc
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from filelock import FileLock, Timeout

from wavecast.collector import seldom_collecting
from wavecast.digests import settings_digest
from wavecast.files import discard_partials
from wavecast.jobs import STATE, gpus, orphans
from wavecast.stages.job_times import recorded

LOCKS = STATE / "jobs"
# Snakemake sets only some of these, and to the cores that a job holds, which may be more.
THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "DASK_NUM_WORKERS", "ZARR_THREADING__MAX_WORKERS"),
)


def main() -> None:
    stage, threads = sys.argv[1:]
    settings, arguments = map(json.loads, sys.stdin)
    orphans.end_with_the_run()
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, threads))
    paths = {
        name: Path(value) if isinstance(value, str) else [Path(item) for item in value]
        for name, value in (arguments["input"] | arguments["output"]).items()
    }
    # A killed run's job may be slow to end, and must not write beside its replacement.
    lock = FileLock(LOCKS / f"{settings_digest(arguments['output'])}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for the {stage} job that an earlier run left running.", flush=True)
        lock.acquire()
    limits = arguments.get("limits", {})
    gpus.take_place(bool(limits.get("gpu")))
    for name in arguments["output"]:
        for path in value if isinstance(value := paths[name], list) else [value]:
            discard_partials(path)
    with recorded(stage, arguments["output"], limits):
        _imported(stage).run(settings, **paths, **arguments["options"])
    # All is written and closed. Taking torch apart object by object would add half a second.
    sys.stdout.flush()
    os._exit(0)


def _imported(stage: str) -> ModuleType:
    with seldom_collecting():
        module = import_module(f"wavecast.stages.{stage}")
        gc.freeze()
    return module


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit(f"{error}\nThe disk is full. Make room, and give the same command again.")
