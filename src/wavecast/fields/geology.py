"""Wave speeds of marine geology: compacting beds that are folded, faulted or pierced by salt."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from wavecast.arguments import checked_choice, checked_pair, checked_shape
from wavecast.fields.structures import Array, bed_contrasts, ramp, salt_distance, unfaulted, waves
from wavecast.seeds import sample_seeds
from wavecast.survey import checked_positive

KINDS = ("layers", "faults", "salt")
# In m/s. Nothing is slower than the water.
WATER, SEDIMENT_RANGE, SALT_RANGE = 1500.0, (1550.0, 5000.0), (4400.0, 4600.0)
# A section may be this many times wider than deep. The number of faults grows with the ratio.
WIDEST = 100


def sample_geology(
    count: int,
    kind: str,
    *,
    shape: Sequence[int] = (128, 128),
    extent: Sequence[float] = (1270.0, 1270.0),
    seed: int = 0,
    stream: Sequence[str] = (),
    start: int = 0,
) -> NDArray[np.float32]:
    """Draw sections of sea floor.

    Sample i of a stream is the same whatever `count` and `start` select it, and `shape` only
    chooses the points at which it is read.

    Args:
        count: Number of samples.
        kind: "layers", "faults" or "salt".
        shape: Nodes (nz, nx).
        extent: (width, depth) in m. Structures scale with the depth; compaction does not.
        seed: A whole number, zero or more.
        stream: Names that select an independent sequence, such as (family, split).
        start: Index of the first sample.

    Returns:
        Speeds in m/s, shape (count, nz, nx), row 0 at the sea's surface.
    """
    seeds = sample_seeds(count, seed, stream, start, prefix=[checked_choice(kind, "kind", KINDS)])
    (nz, nx), (width, depth) = checked_shape(shape), checked_extent(extent)
    x, z = np.linspace(0, width / depth, nx)[None], np.linspace(0, 1, nz)[:, None]
    speeds = np.empty((count, nz, nx), np.float32)
    for speed, rng in zip(speeds, map(np.random.default_rng, seeds), strict=True):
        speed[:] = _section(rng, kind, x, z, width / depth, depth)
    return speeds


def checked_extent(extent: Sequence[float]) -> tuple[float, float]:
    width, depth = (
        checked_positive(side, "each of extent")
        for side in checked_pair(extent, "extent", "width, depth")
    )
    if width > WIDEST * depth:
        raise ValueError(
            f"extent is ({width:g}, {depth:g}), but a section may be at most {WIDEST} times wider "
            "than deep. Give both sides in m."
        )
    return width, depth


def _section(rng: Generator, kind: str, x: Array, z: Array, width: float, depth: float) -> Array:
    """x and z are fractions of `depth`, which is in m."""
    water_depth = rng.uniform(0.07, 0.24)
    sea_floor = water_depth * (1 + 0.3 * np.tanh(0.6 * waves(rng, x, 0.5, 4)))
    # Young beds drape an erosion surface, at which the folds and faults below it end.
    erosion = sea_floor + rng.uniform(0.02, 0.16) * (1 + 0.5 * np.tanh(waves(rng, x, 0.6, 3)))

    old_x, old_z = unfaulted(rng, x, z, width) if kind == "faults" else (x, z)
    folds = rng.uniform(0.01, 0.07 if kind == "layers" else 0.035) * waves(rng, old_x, 0.4, 1.6)
    # A wave far longer than the section is deep: a steady dip that a wide section can afford.
    dip = rng.uniform(0, 0.14) * np.sin(old_x * rng.uniform(1, 2) + rng.uniform(0, 2 * np.pi))
    # Older beds have been bent for longer.
    level = old_z - water_depth - (folds + dip) * (0.6 + 0.6 * old_z)
    if kind == "salt":
        from_salt = salt_distance(rng, x, z, width, shallowest=1.3 * water_depth + 0.04)
        level = level + rng.uniform(0.06, 0.16) * np.exp(-np.maximum(from_salt, 0) / 0.1)

    burial = z - sea_floor
    # A bed keeps much of the compaction that it had before it was moved.
    loading = depth * np.maximum(0.4 * burial + 0.6 * level, 0)
    at_floor, compacted = rng.uniform(1600, 1800), rng.uniform(4000, 5000)
    scale = rng.uniform(1400, 2800)

    def trend(load: Array) -> Array:
        """Athy's law: porosity falls exponentially with the depth of burial."""
        return compacted - (compacted - at_floor) * np.exp(-load / scale)

    old = trend(loading + rng.uniform(50, 400)) * bed_contrasts(rng, level)  # and what was eroded
    young = trend(depth * burial) * bed_contrasts(rng, burial) ** 0.4
    speed = young + ramp(z - erosion) * (old - young)
    speed = np.clip(speed * (1 + 0.015 * waves(rng, x, 0.5, 3)), *SEDIMENT_RANGE)
    if kind == "salt":
        speed += ramp(-from_salt) * (rng.uniform(*SALT_RANGE) - speed)
    return WATER + ramp(burial) * (speed - WATER)
