"""Solve an equation for one shard of samples."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.equations import equation_layout, sample_solutions
from wavecast.stages.trajectories import store_trajectories


def run(settings: dict[str, Any], *, shard: Path, device: str) -> None:
    name, own, variables = settings["equation"], settings["settings"], settings["variables"]
    times = own.get("times")

    def solve(samples: range) -> NDArray[np.float32]:
        where = {"seed": settings["seed"], "stream": [name], "start": samples.start}
        arrays = sample_solutions(name, len(samples), **where, device=device, **own).arrays
        return arrays[variables[0]] if times else np.stack([arrays[v] for v in variables], 1)

    axes = {axis: x for axis, x in equation_layout(name, **own).coordinates.items() if axis != "t"}
    frames = [f"{variables[0]} at t = {time:g}" for time in times] if times else variables
    store_trajectories(shard, settings, solve, frames=frames, axes=axes, times=times)
