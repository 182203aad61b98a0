"""Write a shard of wave speeds, however they are drawn."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavecast.datasets.format import SAMPLE, Variable
from wavecast.datasets.writing import new_store
from wavecast.stages.axes import sample_axis, speed_axes

SPEED = Variable(("z", "x"), np.float32, {"long_name": "wave speed", "units": "m/s"})


def write_speeds(
    shard: Path,
    settings: dict[str, Any],
    draw: Callable[[range], ArrayLike],
    **positions: tuple[NDArray[Any], dict[str, str]],
) -> None:
    """`draw` gives those samples. Each position is a value a sample, and attributes."""
    samples, law = range(*settings["samples"]), settings["law"]
    coordinates = {SAMPLE: sample_axis(samples), **speed_axes(law["shape"], law.get("extent"))}
    variables = {
        name: Variable((), values.dtype, attrs) for name, (values, attrs) in positions.items()
    }
    with new_store(shard, {"speed": SPEED} | variables, coordinates, settings) as writers:
        for rows in writers["speed"].files():
            writers["speed"][rows] = draw(samples[rows])
        for name, (values, _) in positions.items():
            writers[name][:] = values
