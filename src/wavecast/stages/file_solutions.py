"""Copy one shard of samples from a user's file."""

from pathlib import Path
from typing import Any

import numpy as np

from wavecast.downloads.checksums import file_checksum
from wavecast.downloads.containers import open_container
from wavecast.downloads.excerpts import Part, file_rows, read_trajectories, unusable
from wavecast.stages.trajectories import store_trajectories


def run(settings: dict[str, Any], *, shard: Path, file: str) -> None:
    path, samples = Path(file), range(*settings["samples"])
    _require_unchanged(path, settings)
    container = open_container(path, settings["format"])
    points, axes = {}, {}
    for axis, grid in settings["grid"].items():
        points[axis] = slice(grid["first"], None, grid["stride"])
        if key := grid.get("key"):
            axes[axis] = container.read(key).ravel().astype(float)[points[axis]]
        else:
            axes[axis] = grid["origin"] + grid["spacing"] * np.arange(grid["points"])

    rows, parts = file_rows(samples, settings["skip"]), [Part(*p) for p in settings["arrays"]]
    field = read_trajectories(container, parts, rows, settings["frames"], points)
    _require_unchanged(path, settings)
    if faults := unusable(field, rows):
        raise ValueError(
            f"{path} has {', and '.join(faults)}, counted from 0. Download it again, or leave "
            "them out by adding those numbers to this data set's list `skip`."
        )
    store_trajectories(
        shard,
        settings,
        lambda some: field[some.start - samples.start : some.stop - samples.start],
        frames=settings["labels"],
        axes=axes,
        times=settings["times"],
    )


def _require_unchanged(path: Path, settings: dict[str, Any]) -> None:
    if file_checksum(path) != settings["sha256"]:
        raise ValueError(f"{path} has changed since the run started. Run the workflow again.")
