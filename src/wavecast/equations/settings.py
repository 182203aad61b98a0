"""The values that each setting of an equation takes."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from wavecast.arguments import checked_choice, checked_whole
from wavecast.survey import checked_positive

# The sines' windows have edges 0.01 wide, and an edge needs two cells.
WIDEST_CELL = 0.005
FEWEST_CELLS = 16
# A run that needs more steps than this would seem to hang.
MOST_STEPS = 10**7


def check_grid(name: str, settings: Mapping[str, Any]) -> None:
    """Refuse a solver's grid that cannot hold the initial conditions, or give the stored points."""
    cells, points = settings["cells"], settings["points"]
    # On the torus, a Fourier series is summed at any points.
    if "field" not in settings and cells % points:
        raise ValueError(
            f"{name} stores {points} points of the {cells} cells that it solves on. "
            "Make cells a multiple of points."
        )
    if "domain" in settings:
        low, high = settings["domain"]
        if cells * WIDEST_CELL < high - low:
            raise ValueError(
                f"cells of {name} is {cells}, too few to resolve its initial conditions. Give at "
                f"least {np.ceil((high - low) / WIDEST_CELL):.0f}; for a small data set, lower "
                "points alone."
            )


def _finite(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value):
        raise ValueError(f"{name} is {value!r}, but must be a finite number.")
    return float(value)


def _rising(value: Any, name: str) -> list[float]:
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple | range) or not items:
        raise ValueError(f"{name} is {value!r}, but must be a list of numbers.")
    numbers = [_finite(item, f"each of {name}") for item in items]
    for earlier, later in pairwise(numbers):
        if later <= earlier:
            raise ValueError(f"{name} must rise, but {later:g} follows {earlier:g}.")
    return numbers


def _times(value: Any, name: str) -> list[float]:
    times = _rising(value, name)
    if times[0] < 0:
        raise ValueError(f"{name} starts at {times[0]:g}, but must start at 0 or later.")
    return times


def _domain(value: Any, name: str) -> list[float]:
    ends = _rising(value, name)
    if len(ends) != 2 or ends[0] > 0 or ends[1] < 1:
        raise ValueError(
            f"{name} is {value!r}, but must be a pair of ends that takes in 0 to 1, where the "
            "initial conditions' windows lie."
        )
    return ends


def _time(value: Any, name: str) -> float | str:
    if isinstance(value, str) and value == "steady":
        return value
    return checked_positive(value, f"{name}, unless it is 'steady',")


def _tolerance(value: Any, name: str) -> float:
    if not 1e-5 <= _finite(value, name) < 1:
        raise ValueError(f"{name} is {value!r}, but must be at least 1e-5 and less than 1.")
    return float(value)


CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "cells": partial(checked_whole, least=FEWEST_CELLS),
    "points": partial(checked_whole, least=2),
    "times": _times,
    "domain": _domain,
    "speed": _finite,
    "scheme": partial(checked_choice, known=("upwind", "exact")),
    "viscosity": checked_positive,
    "field": partial(checked_choice, known=("vorticity", "velocity")),
    "longest_step": checked_positive,
    "tolerance": _tolerance,
    "source": _finite,
    "time": _time,
    "boundary": partial(checked_choice, known=("ghost", "wall")),
}
