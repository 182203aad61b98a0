"""Cut one shard of windows from velocity files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.stages.speed_shards import write_speeds
from wavecast.velocity import read_velocity
from wavecast.velocity.windows import Windows, places


def run(settings: dict[str, Any], *, shard: Path) -> None:
    samples, law = range(*settings["samples"]), settings["law"]
    models = [_windows(law["extent"], **each) for each in settings["files"]]
    chosen = places(models, samples, law["seed"], law["stream"], law["mirror"])
    files, columns, rows, mirrored = np.array(chosen).T
    x, z = (np.array([columns, rows]).T * [models[file].spacing for file in files]).T

    def draw(some: range) -> NDArray[np.float32]:
        own = np.array(some) - samples.start
        speeds = np.empty((len(own), *law["shape"]), np.float32)
        for file in np.unique(files[own]):
            of_file = files[own] == file
            corners = [(chosen[i].column, chosen[i].row) for i in own[of_file]]
            speeds[of_file] = models[file].cut(corners, law["shape"])
        flipped = mirrored[own] == 1
        speeds[flipped] = speeds[flipped, :, ::-1]
        return speeds

    numbers = np.array([each["number"] for each in settings["files"]], np.int32)
    write_speeds(
        shard,
        settings,
        draw,
        window_x=(x, _about("distance of the window's left edge from the model's", units="m")),
        window_z=(z, _about("depth of the window's top in the model", units="m")),
        window_file=(numbers[files], _about("place of the model among the family's files")),
        window_mirrored=(mirrored.astype(np.int8), _about("1 if left and right are exchanged")),
    )


def _windows(extent: list[float], *, file: str, contents: str, **how: Any) -> Windows:
    windows = Windows(read_velocity(file, **how["reading"]), extent, **how["cutting"])
    if windows.digest != contents:
        raise ValueError(f"{file} has changed since this run began. Run the workflow again.")
    return windows.beginning_at(*how["columns"])


def _about(meaning: str, **more: str) -> dict[str, str]:
    return {"long_name": meaning, **more}
