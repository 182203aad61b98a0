"""One run to a directory, and no job that outlasts its run into the next.

The operating system frees every lock here however its process ends, so none goes stale.
"""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

from filelock import FileLock, Timeout

from wavecast.files import atomic_path
from wavecast.jobs import STATE

RUN_LOCK = STATE / "run.lock"
# Names a lock that this run alone ever holds. The next run may take RUN_LOCK before a job looks.
LIFELINE = "WAVECAST_LIFELINE"
SLURM_RUN = STATE / "slurm_run.json"
CANCELLING_SECONDS = 300
_held: list[FileLock] = []


def hold(path: Path) -> bool:
    """Take a lock until this process ends, if it is free."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    _held.append(lock)
    return True


def claim_directory() -> None:
    if not hold(RUN_LOCK):
        sys.exit("Another run is using this directory. Wait for it to end, or stop it.")
    for old in STATE.glob("*.lifeline"):
        old.unlink()
    _cancel_slurm_jobs()


def tie_jobs_to_this_process() -> None:
    lifeline = STATE / f"{uuid.uuid4().hex}.lifeline"
    hold(lifeline)
    os.environ[LIFELINE] = str(lifeline)


def end_with_the_run() -> None:
    """Have this job exit as soon as the local run that started it is gone."""
    if LIFELINE not in os.environ:
        return
    lifeline = FileLock(os.environ[LIFELINE], thread_local=False)

    def exit_if_free(timeout: float) -> None:
        lifeline.acquire(timeout, poll_interval=0.25)
        os._exit(1)

    try:
        exit_if_free(0)
    except Timeout:
        threading.Thread(target=exit_if_free, args=[-1], daemon=True).start()


def note_slurm_jobs(name: str) -> None:
    """Slurm's jobs outlive a killed run. They all have this name, by which the next ends them."""
    with atomic_path(SLURM_RUN) as temporary:
        temporary.write_text(json.dumps({"name": name, "directory": str(Path.cwd())}))


def forget_slurm_jobs() -> None:
    SLURM_RUN.unlink(missing_ok=True)


def _cancel_slurm_jobs() -> None:
    if not SLURM_RUN.exists():
        return
    record = json.loads(SLURM_RUN.read_text())
    # The jobs that a copied directory names are the original's.
    if record["directory"] == str(Path.cwd()):
        name = f"--name={record['name']}"
        try:
            _cancel_and_wait(name)
        except (OSError, subprocess.SubprocessError) as error:
            sys.exit(
                f"An earlier run may have left jobs on Slurm, which could not be ended: {error}\n"
                f"Give `scancel {name}` on the cluster. When `squeue {name}` lists nothing, "
                f"delete {SLURM_RUN} and give the same command again."
            )
    forget_slurm_jobs()


def _cancel_and_wait(name: str) -> None:
    deadline, told = time.monotonic() + CANCELLING_SECONDS, False
    # squeue lists a cancelled job until its last process is gone.
    while left := subprocess.check_output(["squeue", name, "-h", "-o", "%i"], text=True).split():
        if time.monotonic() > deadline:
            raise TimeoutError(f"jobs {', '.join(left)} are still listed")
        if not told:
            print(f"Cancelling an earlier run's Slurm jobs: {', '.join(left)}.", file=sys.stderr)
        told = True
        subprocess.run(["scancel", "--quiet", name], check=True)
        time.sleep(1)
