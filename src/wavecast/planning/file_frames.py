"""Which of a file's frames lie at the times that an entry of `field_datasets` asks for."""

from pathlib import Path

import numpy as np

from wavecast.config.field_datasets import FieldDataset
from wavecast.downloads.published import coordinate_keys
from wavecast.equations.grids import Array
from wavecast.equations.settings import CHECKS
from wavecast.planning.file_arrays import FileArrays, spelt

# Of the shortest step between frames. Times are often stored in float32, or summed step by step.
TIME_TOLERANCE = 0.01


def chosen_frames(entry: FieldDataset, arrays: FileArrays) -> list[int]:
    """Their places along t. There are none if each array is a frame."""
    if entry.times:
        CHECKS["times"](entry.times, "times")
    if "t" not in arrays.sizes:
        _check_arrays_as_frames(entry, arrays)
        return []
    if len(arrays.keys) > 1:
        raise ValueError(
            f"layout.axes has t, so layout.arrays must name one array only. {arrays.holds}"
        )
    if not entry.times:
        raise ValueError("times is missing. Give those of the input and the target, as [0, 2].")
    if (count := arrays.sizes["t"]) < len(entry.times):
        raise ValueError(
            f"times names {len(entry.times)} frames, but {arrays.path} has {count}. "
            + arrays.as_read
        )
    return _frames_at(entry.times, _stored_times(entry, arrays), arrays.path)


def _check_arrays_as_frames(entry: FieldDataset, arrays: FileArrays) -> None:
    times, keys = entry.times, arrays.keys
    for key in ("time_key", "time_step", "first_time"):
        if getattr(entry.layout, key) is not None:
            raise ValueError(f"layout.{key} has no effect, as no axis is t. Remove it.")
    if len(keys) < 2 or len(keys) != len(times or keys):
        frames = f"each of the {len(times)} times" if times else "the input and the target"
        raise ValueError(
            f"layout.arrays is {spelt(keys)}, but without an axis t it must name an array for "
            f"{frames}. {arrays.holds}"
        )
    usual = arrays.published.frames if arrays.published else {}
    if keys == list(usual.values()) and times != list(usual):
        raise ValueError(f"times is {times}, but {arrays.path} holds {list(usual)}. Give those.")
    if entry.variable and not times:
        raise ValueError("variable is given, but one array is mapped to another. Remove it.")


def _stored_times(entry: FieldDataset, arrays: FileArrays) -> Array:
    layout, count, published = entry.layout, arrays.sizes["t"], arrays.published
    if layout.time_step:
        if layout.time_key:
            raise ValueError("layout has both time_key and time_step. Keep one.")
        return (layout.first_time or 0.0) + layout.time_step * np.arange(count, dtype=float)
    if layout.first_time is not None:
        raise ValueError("layout.first_time has no effect without layout.time_step. Add that.")
    for key in [layout.time_key] if layout.time_key else coordinate_keys("t"):
        if arrays.vector_length(key) or layout.time_key:
            return _times_under(key, arrays)
    if published and count in published.frame_counts:
        return published.first_time + published.time_step * np.arange(count, dtype=float)
    raise ValueError(
        f"file: nothing in {arrays.path} gives the times of its {count} frames. Give "
        f"layout.time_key, or layout.time_step and layout.first_time. {arrays.as_read}"
    )


def _times_under(key: str, arrays: FileArrays) -> Array:
    count = arrays.sizes["t"]
    if arrays.vector_length(key) in (count, count + 1):  # PDEBench stores one time too many
        try:
            times = arrays.container.read(key).ravel()[:count].astype(float)
        except ValueError as error:
            raise ValueError(f"file: {error}") from None
        if np.isfinite(times).all() and (np.diff(times) > 0).all():
            return times
    raise ValueError(
        f"file: {key} of {arrays.path} should hold the rising times of {count} frames. Give "
        f"layout.time_key, layout.time_step or layout.axes. {arrays.as_read}"
    )


def _frames_at(times: list[float], stored: Array, path: Path) -> list[int]:
    frames: list[int] = []
    tolerance = TIME_TOLERANCE * np.diff(stored).min()
    for time in times:
        nearest = int(abs(stored - time).argmin())
        if abs(stored[nearest] - time) > tolerance or nearest in frames[-1:]:
            raise ValueError(
                f"times has {time:g}, but {path} has no frame for it. Its {len(stored)} frames "
                f"run from t = {stored[0]:g} to {stored[-1]:g}, and the nearest is at "
                f"{stored[nearest]:g}."
            )
        frames.append(nearest)
    return frames
