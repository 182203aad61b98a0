"""Stored values as checked speeds in m/s."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.survey import FASTEST_SPEED, SLOWEST_SPEED, checked_speed
from wavecast.velocity.axes import METRES
from wavecast.velocity.stored import Stored

# Where the fastest value settles the units. Just above lie kft/s and ft/s; just below, slowness.
FASTEST_VALUES = {"km/s": (1.0, 9.0), "m/s": (100.0, 9000.0)}
ADVICE = "Give `units`: m/s, km/s, ft/s or kft/s."


def metres_per_second(units: str) -> float | None:
    """Of one of these units, spelled like "km/s", "m s-1" or "feet/sec"; None if it is no speed."""
    found = re.fullmatch(
        r"([a-z]+)(?:\s*(?:/| per )\s*s(?:ec|econd)?|[ .*]s(?:\^|\*\*)?-1)", units.strip().lower()
    )
    return METRES.get(found[1]) if found else None


def speeds_of(stored: Stored, units: str | None, water_speed: float | None) -> NDArray[Any]:
    if stored.values.dtype.kind not in "iuf":
        raise ValueError(f"it holds {stored.values.dtype.name} values, not real numbers.")
    speed = np.array(stored.values, np.result_type(stored.values.dtype, np.float32), order="C")
    if not np.isfinite(speed).all() or speed.min() < 0:
        checked_speed(np.where(speed == 0, 1, speed))  # names the first value that is no speed
    water = speed == 0
    if water.all():
        raise ValueError("all its values are zero.")
    if water.any() and water_speed is None:
        fault = _counted(water, "zero")
        raise ValueError(f"{fault}. If zeros stand for water, give `water_speed`, such as 1500.")
    fastest = float(speed.max())
    likely = next((key for key, (low, top) in FASTEST_VALUES.items() if low <= fastest <= top), "")
    if not (units := units or stored.units):
        if not likely:
            raise ValueError(
                f"its values reach {fastest:g}, which does not tell their units. {ADVICE}"
            )
        units = likely
        stored.assumed.append(f"values up to {fastest:g} are in {units}")
    if (factor := metres_per_second(units)) is None:
        raise ValueError(f"its values are said to be in {units!r}, which is no speed. {ADVICE}")
    speed *= factor
    if water.any():
        speed[water] = water_speed
        stored.assumed.append(f"{water.sum():,} zeros are water at {water_speed:g} m/s")
    if speed.min() < SLOWEST_SPEED:
        fault = _counted(speed < SLOWEST_SPEED, "slower than any rock, water or air")
    elif speed.max() > FASTEST_SPEED:
        fault = _counted(speed > FASTEST_SPEED, "faster than any solid")
    else:
        return speed
    advice = "Correct them, or check `units`."
    if likely and metres_per_second(likely) != factor:
        advice = f"Values up to {fastest:g} look like {likely}: give `units` {likely}."
    raise ValueError(f"read as {units}, {fault}. {advice}")


def _counted(bad: NDArray[np.bool_], fault: str) -> str:
    row, column = np.unravel_index(bad.argmax(), bad.shape)
    return f"{bad.sum():,} of its {bad.size:,} values are {fault}, the first at [{row}, {column}]"
