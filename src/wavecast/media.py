"""A few numbers that tell kinds of media apart, and their spans over a model's training speeds."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Spans = dict[str, list[float]]  # each measure's least and greatest usual value

# So many training speeds give the spans.
SAMPLES = 128
# Every grid is read at so many points a side, so that the measures belong to the medium alone.
POINTS, FAR = 64, 4
# Variation below this share of the mean speed is too slight to be rough.
SLIGHT = 0.01
# Speeds may pass the training speeds by this fraction, for rounding.
ROUNDING = 1e-3
AT_ONCE = 32


def measures(speeds: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Of each of (samples, nz, nx) speeds in m/s.

    `variation` is the root mean square second difference over a 16th of the side, in m/s.
    `roughness` is that over a 64th, as a share of it: 1/16 if smooth, and 1 for white noise.
    """
    variation, roughness = np.empty((2, len(speeds)))
    for start in range(0, len(speeds), AT_ONCE):
        rows = slice(start, start + AT_ONCE)
        read = _at_points(_at_points(speeds[rows]).mT)
        variation[rows] = _second_difference(read, FAR)
        floor = SLIGHT * read.mean((1, 2))
        roughness[rows] = _second_difference(read, 1) / np.hypot(variation[rows], floor)
    ends = {"slowest": speeds.min((1, 2)), "fastest": speeds.max((1, 2))}
    return ends | {"roughness": roughness, "variation": variation}


def spans(speeds: NDArray[Any]) -> Spans:
    """What is usual for media like these, in values that JSON can hold."""
    found = measures(speeds)
    usual = {"speed": [float(found["slowest"].min()), float(found["fastest"].max())]}
    for name in ("roughness", "variation"):
        low, high = float(found[name].min()), float(found[name].max())
        # New samples pass the range of the old, and by more if those are few.
        margin = (high - low) * (1 / 3 + 8 / len(speeds))
        usual[name] = [max(0.0, low - margin), high + margin]
    return usual


def departures(speeds: NDArray[Any], usual: Spans) -> list[str]:
    """A clause for each way in which any of these media is unusual, on the furthest of them."""
    found, (slow, fast) = measures(speeds), usual["speed"]
    speed = f"speeds of {{:.0f}} m/s, outside training's {slow:.0f}–{fast:.0f} m/s"
    rough = "(roughness {{:.2f}}, against {:.2f}–{:.2f})".format(*usual["roughness"])
    varied = "({{:.0f}} m/s, against {:.0f}–{:.0f} m/s)".format(*usual["variation"])
    clauses = []
    for name, sign, limit, text in (
        ("slowest", -1, slow * (1 - ROUNDING), speed),
        ("fastest", 1, fast * (1 + ROUNDING), speed),
        ("roughness", -1, usual["roughness"][0], f"a smoother medium {rough}"),
        ("roughness", 1, usual["roughness"][1], f"a rougher medium {rough}"),
        ("variation", -1, usual["variation"][0], f"less variation {varied}"),
        ("variation", 1, usual["variation"][1], f"more variation {varied}"),
    ):
        excess = sign * (found[name] - limit)
        if count := np.count_nonzero(excess > 0):
            worst = int(excess.argmax())
            which = f" in {count} of {len(speeds)} samples, most in sample {worst}"
            clauses.append(text.format(found[name][worst]) + which * (len(speeds) > 1))
    return clauses


def _at_points(fields: NDArray[Any]) -> NDArray[np.float32]:
    """Interpolates along axis 1."""
    cells, shares = _places(fields.shape[1])
    before, after = (fields[:, cells + step].astype(np.float32, copy=False) for step in (0, 1))
    return before + shares * (after - before)


@lru_cache(maxsize=32)
def _places(nodes: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    places = np.linspace(0, nodes - 1, POINTS)
    cells = np.minimum(places, nodes - 2).astype(np.intp)
    return cells, (places - cells).astype(np.float32)[:, None]


def _second_difference(fields: NDArray[np.float32], lag: int) -> NDArray[np.float32]:
    steps = (f[:, 2 * lag :] - 2 * f[:, lag:-lag] + f[:, : -2 * lag] for f in (fields, fields.mT))
    return np.sqrt(sum(np.square(step).mean((1, 2)) for step in steps) / 2)
