"""Store one shard of a data set of fields."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.datasets.format import SAMPLE, Coordinate, Variable
from wavecast.datasets.writing import new_store


def store_trajectories(
    shard: Path,
    settings: Mapping[str, Any],
    read: Callable[[range], NDArray[Any]],
    *,
    frames: Sequence[str],
    axes: Mapping[str, NDArray[Any]],
    times: Sequence[float] | None,
) -> None:
    """`read` gives those samples as (sample, frame, *axes). `frames` says what each frame is."""
    samples = range(*settings["samples"])
    coordinates = {
        SAMPLE: Coordinate(np.array(samples), {"long_name": "index within the pool"}),
        "frame": Coordinate(np.arange(len(frames)), {"labels": list(frames)}),
        **{axis: Coordinate(positions, {}) for axis, positions in axes.items()},
        **({"t": Coordinate(np.array(times, float), {}, "frame")} if times else {}),
    }
    variable = Variable(("frame", *axes), np.float32, {})
    with new_store(shard, {"field": variable}, coordinates, settings) as writers:
        for rows in writers["field"].files():
            writers["field"][rows] = read(samples[rows])
