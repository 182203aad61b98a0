"""Samples of any of the data sets, by name."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.equations.grids import Array
from wavecast.equations.registry import (
    EQUATIONS,
    equation_layout,
    equation_settings,
    equation_variables,
    sampler_of,
)
from wavecast.machine import available_bytes
from wavecast.seeds import sample_seeds


class Samples(NamedTuple):
    arrays: dict[str, NDArray[np.float32]]  # each of shape (count, *coordinates)
    coordinates: dict[str, Array]


def sample_solutions(
    name: str,
    count: int,
    *,
    seed: int = 0,
    stream: Sequence[str] = (),
    start: int = 0,
    device: str = "auto",
    **settings: Any,
) -> Samples:
    """Draw initial conditions and solve an equation from them.

    Sample i of a stream is the same whatever `count` and `start` select it: bit for bit on a CPU.

    Args:
        name: A key of `EQUATIONS`.
        count: Number of samples.
        seed: A whole number, zero or more.
        stream: Names that select an independent sequence, such as (data set, split).
        start: Index of the first sample.
        device: "auto", "cpu", "cuda" or "cuda:N". Only 2D Navier–Stokes uses a GPU.
        settings: Those left out take the values of the published files.

    Raises:
        ValueError: For a bad argument, or a sample that is unstable or under-resolved.
    """
    settings = equation_settings(name, **settings)
    generators = map(np.random.default_rng, sample_seeds(count, seed, stream, start))
    if not isinstance(device, str) or not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise ValueError(f"device is {device!r}, but must be auto, cpu, cuda or cuda:N.")
    equation = EQUATIONS[name]
    size = len(settings.get("times", [0])) * settings["points"] ** len(equation.axes)
    # Beside the result, one sample in double precision.
    needed = 4 * (int(count) + 2) * len(equation_variables(name, settings)) * size
    needed += equation.bytes_per_cell * settings["cells"] ** len(equation.axes)
    if needed > (free := available_bytes()):
        raise ValueError(
            f"{count:,} samples of {name} need {needed / 1e9:,.1f} GB, but {free / 1e9:.1f} GB is "
            "free. Draw them in pieces with start, or ask for fewer times, points or cells."
        )

    variables, coordinates = equation_layout(name, **settings)
    shape = [len(positions) for positions in coordinates.values()]
    sampler = sampler_of(name)
    solutions = sampler(generators, **settings, **({"device": device} if equation.uses_gpu else {}))
    arrays = {variable: np.empty((count, *shape), np.float32) for variable in variables}
    for row, index in enumerate(range(start, start + count)):
        try:
            solution = next(solutions)
        except ValueError as fault:
            raise ValueError(f"{name} stopped at sample {index}. {fault}") from None
        for array, values in zip(arrays.values(), solution, strict=True):
            array[row] = values
            if not np.isfinite(array[row]).all():
                raise ValueError(f"Sample {index} of {name} overflows. Use smaller settings.")
    return Samples(arrays, coordinates)
