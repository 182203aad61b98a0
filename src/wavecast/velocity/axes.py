"""What the names and units of a file's axes mean."""

import re

from wavecast.velocity.stored import UnknownSpacingError

AXIS_WORDS = {
    "z": {"z", "nz", "depth", "depths", "vertical", "elevation", "height", "time"},
    "x": {"x", "nx", "distance", "lateral", "horizontal", "offset", "position", "midpoint"}
    | {"cdp", "cmp", "trace", "easting"},
}
METRES = {
    **dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0),
    **dict.fromkeys(("km", "kilometer", "kilometers", "kilometre", "kilometres"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    "kft": 304.8,
}
# Seismic grids are coarser than this in m, and finer in km.
LEAST_STEP = 0.5


def axis_named(label: str) -> str | None:
    """ "z" or "x", for a label such as "Depth (km)"; None if it says neither."""
    words = set(re.findall(r"[a-z]+", label.lower()))
    return next((axis for axis, known in AXIS_WORDS.items() if words & known), None)


def depth_comes_first(first: str, second: str) -> bool | None:
    """Whether the first of two labelled axes is z; None if the labels do not tell."""
    axes = axis_named(first), axis_named(second)
    return None if axes[0] == axes[1] else axes[0] == "z" or axes[1] == "x"


def step_in_metres(name: str, step: float, unit: str | None, assumed: list[str]) -> float:
    if not 0 < step < float("inf"):
        raise UnknownSpacingError(f"its {name} is {step:g}")
    if unit:
        if (metres := METRES.get(unit.strip().lower())) is None:
            raise UnknownSpacingError(f"its {name} is in {unit!r}, which is no known length")
        return step * metres
    if step < LEAST_STEP:
        raise UnknownSpacingError(f"its {name} is {step:g}, with no unit, and may be in km")
    assumed.append(f"{name} is in m")
    return step
