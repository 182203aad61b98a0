"""Cut one shard of windows from a velocity file."""

from pathlib import Path
from typing import Any

import numpy as np

from wavecast.stages.sized_speeds import write_speeds
from wavecast.velocity import read_velocity
from wavecast.velocity.windows import Windows


def run(settings: dict[str, Any], *, shard: Path) -> None:
    law, file = settings["law"], settings["file"]
    windows = Windows(read_velocity(file, **settings["reading"]), law["extent"], **law["cutting"])
    if windows.digest != settings["contents"]:
        raise ValueError(f"{file} has changed since this run began. Run the workflow again.")
    corners = windows.corners(range(*settings["samples"]), law["seed"], law["stream"])
    x, z = np.multiply(corners, windows.spacing).T
    write_speeds(
        shard,
        settings,
        lambda rows: windows.cut(corners[rows], law["shape"]),
        window_x=(x, "distance of the window's left edge from the model's"),
        window_z=(z, "depth of the window's top in the model"),
    )
