"""Read some samples, frames and points of a file's arrays, as trajectories."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.downloads.containers import Container

MOST_NAMED = 20


class Part(NamedTuple):
    """An array that gives one frame, or several."""

    key: str
    axes: Sequence[str | None]  # None for an extra axis of length 1


def file_rows(samples: range, skipped: Sequence[int]) -> NDArray[np.intp]:
    """Where the file keeps these samples of the pool."""
    rows = np.setdiff1d(np.arange(samples.stop + len(skipped)), skipped)
    return rows[samples.start : samples.stop]


def read_trajectories(
    container: Container,
    parts: Sequence[Part],
    rows: NDArray[np.intp],
    frames: Sequence[int],
    points: dict[str, slice],
) -> NDArray[np.float32]:
    """Shaped (row, frame, *points). `frames` counts along t, if the arrays have such an axis."""
    first = int(rows[0])
    wanted: dict[str, Any] = {"sample": slice(first, int(rows[-1]) + 1), "t": list(frames)} | points
    pieces = []
    for key, axes in parts:
        values = container.read(key, tuple(wanted[axis] if axis else 0 for axis in axes))
        kept = [axis for axis in axes if axis]
        if "t" not in kept:
            values, kept = values[None], ["t", *kept]
        values = values.transpose([kept.index(axis) for axis in ("sample", "t", *points)])
        with np.errstate(over="ignore"):  # `unusable` names the sample
            pieces.append(values[rows - first].astype(np.float32, copy=False))
    return np.concatenate(pieces, axis=1)


def unusable(trajectories: NDArray[np.float32], rows: NDArray[np.intp]) -> list[str]:
    """A phrase for each kind of sample that would make the relative error NaN."""
    frames = trajectories.reshape(*trajectories.shape[:2], -1)
    kinds = {
        "NaN, or a value too large for float32,": ~np.isfinite(frames).all((1, 2)),
        "a target that is zero everywhere": ~frames[:, 1:].any(2).all(1),
    }
    return [f"{kind} in {_named(rows[found])}" for kind, found in kinds.items() if found.any()]


def _named(rows: NDArray[np.intp]) -> str:
    more = f" and {len(rows) - MOST_NAMED:,} more" if len(rows) > MOST_NAMED else ""
    return f"sample{'s' * (len(rows) > 1)} {rows[:MOST_NAMED].tolist()}{more}"
