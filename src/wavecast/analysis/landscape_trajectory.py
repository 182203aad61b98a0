"""A run's whole trajectory, with any snapshots that it lacks made again."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wavecast.training.records import SNAPSHOTS
from wavecast.training.runs import load_run
from wavecast.training.snapshots import belongs_to, snapshot_path, trace
from wavecast.training.stopping import kept_epoch

REPLAY = Path(SNAPSHOTS, "replay")


class Trajectory(NamedTuple):
    snapshots: list[Path]
    exact: bool  # it ends at the run's own weights, and not at those of a replay


def whole_trajectory(run: Path, replay: Callable[[Path, int], None]) -> Trajectory:
    """Find a finished run's snapshots. Its weights and its checkpoint are never changed.

    `replay(folder, epochs)` trains the same run for so many epochs, with snapshots. It is asked
    only for the epochs up to the last missing one. If those do not join the rest bit for bit, as
    on a GPU or another machine, the replay is finished and its own trajectory is given.
    """
    model, _, record, _ = load_run(run, "cpu")
    epochs, folder = kept_epoch(record), run / REPLAY
    found = trace(model, epochs, [run, folder])
    last_missing = epochs - len(found)
    if last_missing >= 0 and not belongs_to(snapshot_path(folder, last_missing), record):
        replay(folder, max(last_missing, 1))  # A run of no epochs keeps no snapshot.
        found = trace(model, epochs, [run, folder])
    if len(found) > epochs:
        return Trajectory(found, exact=True)

    def finished_replay() -> list[Path]:
        replay(folder, epochs)
        return trace(load_run(folder, "cpu").model, epochs, [folder])

    if len(own := finished_replay()) <= epochs:  # Its own snapshots were deleted or damaged.
        shutil.rmtree(folder)
        own = finished_replay()
    found = trace(model, epochs, [run, folder])
    return Trajectory(found, exact=True) if len(found) > epochs else Trajectory(own, exact=False)
