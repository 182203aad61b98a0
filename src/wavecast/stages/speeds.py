"""Draw one shard of wave speeds."""

from pathlib import Path
from typing import Any

import numpy as np

from wavecast.datasets.format import SAMPLE, Coordinate, Variable
from wavecast.datasets.writing import new_store
from wavecast.fields import sample_speeds
from wavecast.stages.axes import sample_axis

SPEED = Variable(("z", "x"), np.float32, {"long_name": "wave speed", "units": "m/s"})


def run(settings: dict[str, Any], *, shard: Path) -> None:
    samples, law = range(*settings["samples"]), settings["law"]
    # Fractions, not metres, so that domains of any size share the shard.
    coordinates = {
        axis: Coordinate(np.linspace(0, 1, nodes), {"long_name": "fraction of the side"})
        for axis, nodes in zip(SPEED.dimensions, law["shape"], strict=True)
    }
    coordinates[SAMPLE] = sample_axis(samples)
    with new_store(shard, {"speed": SPEED}, coordinates, settings) as writers:
        step = writers["speed"].samples_per_file
        for row in range(0, len(samples), step):
            block = samples[row : row + step]
            writers["speed"][row : row + step] = sample_speeds(len(block), start=block[0], **law)
