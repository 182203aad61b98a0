"""Write a shard of wave speeds that were drawn for a domain of one size."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavecast.datasets.format import SAMPLE, Variable
from wavecast.datasets.writing import new_store
from wavecast.stages.axes import metres, sample_axis
from wavecast.stages.speeds import SPEED


def write_speeds(
    shard: Path,
    settings: dict[str, Any],
    draw: Callable[[slice], ArrayLike],
    **positions: tuple[NDArray[Any], dict[str, str]],
) -> None:
    """`draw` gives some rows of the shard. Each position is a value a sample, and attributes."""
    samples, law = range(*settings["samples"]), settings["law"]
    (nz, nx), (width, depth) = law["shape"], law["extent"]
    coordinates = {
        SAMPLE: sample_axis(samples),
        "z": metres(np.linspace(0, depth, nz)),
        "x": metres(np.linspace(0, width, nx)),
    }
    variables = {
        name: Variable((), values.dtype, attrs) for name, (values, attrs) in positions.items()
    }
    with new_store(shard, {"speed": SPEED} | variables, coordinates, settings) as writers:
        step = writers["speed"].samples_per_file
        for row in range(0, len(samples), step):
            writers["speed"][row : row + step] = draw(slice(row, row + step))
        for name, (values, _) in positions.items():
            writers[name][:] = values
