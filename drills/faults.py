"""Break a run in every way that docs/workflow.md lists, and compare it with an unbroken one.

python drills/faults.py [--kills 20] [--seed 0] [--preset drills/small.yaml]

The full disk is a tmpfs in a mount namespace of the drill's own, which needs Linux's `unshare`.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from bisect import bisect
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import psutil
from studies import REPOSITORY, Study, contents, require, require_same, wait_for

STARTED, FINISHED, CHECKPOINTED = "Execute ", "Finished jobid", ": epoch "
KILLS = {"Snakemake alone": os.kill, "its process group": os.killpg}
# The share of kills that fall before Snakemake has started a job.
EARLY = 0.15
# So many kills of a run are brought forward into a training, which chance alone may miss.
TRAININGS = 3
DISKS = 4
type Contents = dict[str, str | None]


def unbroken(study: Study) -> tuple[float, list[float]]:
    """The seconds until the first job started, and from then until each had finished."""
    process, began = study.start(), time.monotonic()
    wait_for(lambda: STARTED in study.said(), process)
    first, ends = time.monotonic(), [0.0]
    while wait_for(lambda: study.said().count(FINISHED) >= len(ends), process):
        ends.append(time.monotonic() - first)
    study.finish(process)
    return first - began, ends


def kill_often(
    study: Study, expected: Contents, startup: float, ends: list[float], each: int, draw: Random
) -> None:
    """A moment of the unbroken run is found again as a count of finished jobs and a delay."""
    victims = draw.sample([*KILLS] * each, len(KILLS) * each)
    while victims:
        shutil.rmtree(study.folder, ignore_errors=True)
        done, orphans, trainings = 0, [], TRAININGS
        for moment in sorted(draw.uniform(0, ends[-1]) for _ in victims):
            process, jobs = study.start(), bisect(ends, moment) - 1
            if early := draw.random() < EARLY:
                time.sleep(draw.uniform(0, startup))
            else:
                wait_for(lambda: STARTED in study.said(), process)
                alive = [orphan for orphan in orphans if _is_running(orphan)]
                require(not alive, f"A killed run's jobs still ran when the next began: {alive}")
                _await_moment(study, process, jobs - done, moment - ends[jobs], trainings > 0)
            if process.poll() is not None:  # Too late. The kills that are left go to a new run.
                study.finish(process)
                break
            orphans += psutil.Process(process.pid).children(recursive=True)
            KILLS[victim := victims.pop()](process.pid, signal.SIGKILL)
            process.wait()
            done += study.said().count(FINISHED)
            trainings -= CHECKPOINTED in study.said()
            print(f"Killed {victim}", "as it started." if early else f"after {done} jobs.")
            require("Error in rule" not in study.said(), f"A job failed:\n{study.said()}")
            require_same(study.folder, expected, whole=False)
        else:
            study.finish()
        require_same(study.folder, expected)
    print(f"Trainings resumed a checkpoint {study.console.read_text().count('resuming')} times.")


def _await_moment(
    study: Study, process: subprocess.Popen[bytes], jobs: int, delay: float, in_training: bool
) -> None:
    def trains() -> bool:
        return in_training and CHECKPOINTED in study.said()

    wait_for(lambda: trains() or study.said().count(FINISHED) >= jobs, process)
    deadline = time.monotonic() + delay
    wait_for(lambda: trains() or time.monotonic() > deadline, process)


def fill_the_disk(study: Study, expected: Contents, needed: int, draw: Random) -> None:
    """The disk grows after each failure, and so fills at another point of the run."""
    for share in sorted(draw.uniform(0.02, 0.9) for _ in range(DISKS)):
        _resize(study.folder, int(share * needed))
        require(study.start().wait(), f"The run fitted in {share:.0%} of its room.")
        require("No space left on device" in study.said(), f"No cause was given:\n{study.said()}")
        print(
            f"With {share:.0%} of the room, it stopped after {study.said().count(FINISHED)} jobs."
        )
        require_same(study.folder, expected, whole=False)
    _resize(study.folder, 10 * needed)


def start_twice(study: Study, expected: Contents) -> None:
    twins = [study, replace(study, console=study.console.with_stem("twin"))]
    processes = [twin.start() for twin in twins]
    codes = [process.wait() for process in processes]
    require(sorted(codes) == [0, 1], f"Two runs ended with {codes}:\n{study.said()[-3000:]}")
    refused = twins[codes.index(1)].said()
    require("Another run is using this directory" in refused, f"The second said:\n{refused}")
    print("Of two runs started together, one was refused and one finished.")
    require_same(study.folder, expected)


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _resize(disk: Path, size: int) -> None:
    subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", type=Path, default=REPOSITORY / "drills/small.yaml")
    parser.add_argument("--kills", type=int, default=20, help="of each kind")
    parser.add_argument("--cores", default="2")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not (scratch := options.inside):
        scratch = tempfile.mkdtemp(prefix="wavecast-faults-")
        again = [sys.executable, "-u", *sys.argv, "--inside", scratch]
        if subprocess.run(["unshare", "--map-root-user", "--mount", *again]).returncode:
            sys.exit(f"The runs' folders and output are in {scratch}.")
        shutil.rmtree(scratch)
        return
    draw = Random(options.seed)
    arguments = ["--cores", options.cores, "--configfile", str(options.preset.resolve())]
    whole, killed, full = (
        Study(scratch / name, scratch / f"{name}.txt", arguments)
        for name in ("unbroken", "killed", "full")
    )
    startup, ends = unbroken(whole)
    expected = contents(whole.folder)
    print(f"The unbroken run took {len(ends) - 1} jobs and {ends[-1]:.0f} s.")
    kill_often(killed, expected, startup, ends, options.kills, draw)
    full.folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "drill", full.folder], check=True)
    files = (file for file in whole.folder.rglob("*") if file.is_file())
    fill_the_disk(full, expected, sum(512 * file.stat().st_blocks for file in files), draw)
    start_twice(full, expected)
    print("Passed.")


if __name__ == "__main__":
    main()
