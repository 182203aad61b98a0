"""The pieces of a geological section, as functions of position.

Lengths are fractions of the section's depth: z runs from 0 to 1, and x from 0 to `width`. Nothing
that is drawn depends on the points at which it is evaluated.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

type Array = NDArray[np.float64]

# Every interface is a ramp of this thickness: one cell of a 128-node grid, so none is a staircase.
RAMP = 0.008


def ramp(distance: Array) -> Array:
    """From 0 to 1 as a signed distance passes zero."""
    return np.clip(0.5 + distance / RAMP, 0, 1)


def waves(rng: Generator, along: Array, shortest: float, longest: float) -> Array:
    """A random curve of variance about 1, whose longer waves are the higher."""
    lengths = np.geomspace(shortest, longest, 5) * rng.uniform(0.8, 1.25, 5)
    heights = lengths * rng.uniform(0.3, 1, 5)
    heights *= np.sqrt(2) / np.linalg.norm(heights)
    phases = rng.uniform(0, 2 * np.pi, 5)
    return (heights * np.sin(2 * np.pi * along[..., None] / lengths + phases)).sum(axis=-1)


def places(rng: Generator, count: int, width: float) -> Array:
    """Random positions along x, one in each of `count` equal stretches."""
    return width * (np.arange(count) + rng.uniform(0.2, 0.8, count)) / count


def bed_contrasts(rng: Generator, level: Array) -> Array:
    """The factor by which the bed at each stratigraphic level departs from the trend."""
    count = 160
    thickness = (rng.uniform(0.035, 0.07) * rng.lognormal(0, 0.5, count)).clip(3 * RAMP, 0.2)
    contrast = rng.normal(0, 0.055, count)
    lithology = rng.random(count)
    contrast += np.where(lithology < 0.12, rng.uniform(0.15, 0.35, count), 0)  # carbonates
    contrast -= np.where(lithology > 0.93, rng.uniform(0.08, 0.18, count), 0)  # gas sands
    bases = np.cumsum(thickness) - 1
    edges = np.column_stack([bases - thickness + RAMP / 2, bases - RAMP / 2])
    return 1 + np.interp(level, edges.ravel(), np.repeat(contrast, 2))


def unfaulted(rng: Generator, x: Array, z: Array, width: float) -> tuple[Array, Array]:
    """Where each point lay before a set of planar faults moved it.

    Four sets in five are normal faults, which dip at 50-75°; the rest are thrusts, at 25-45°.
    """
    is_normal, facing = rng.random() < 0.8, rng.choice([-1, 1])
    for place in places(rng, max(1, round(width * rng.uniform(1.5, 4.5))), width):
        dip = np.radians(rng.uniform(50, 75) if is_normal else rng.uniform(25, 45))
        side = facing * (-1 if is_normal and rng.random() < 0.3 else 1)  # horsts and grabens
        throw = rng.uniform(0.03, 0.12) * (1 if is_normal else -0.7)
        above = side * (x - place) * np.sin(dip) - (z - 0.55) * np.cos(dip)
        # Each wall takes half the slip, which fades with distance, so that throws do not add up.
        sunk = throw * (ramp(above) - 0.5) * np.exp(-abs(above) / 0.7)
        x, z = x - side * sunk / np.tan(dip), z - sunk
    return x, z


def salt_distance(rng: Generator, x: Array, z: Array, width: float, shallowest: float) -> Array:
    """Roughly the distance from the salt, negative inside: leaning stems under wider canopies."""
    x, z = x + 0.022 * waves(rng, z, 0.15, 0.7), z + 0.018 * waves(rng, x, 0.15, 0.8)
    source_bed = rng.uniform(0.9, 1.15) - z
    parts = [source_bed]
    for place in places(rng, max(1, round(width * rng.uniform(0.4, 0.9))), width):
        half_width, half_height = rng.uniform(0.16, 0.36), rng.uniform(0.07, 0.14)
        centre = shallowest + half_height + rng.uniform(0.05, 0.28)
        across, down = x - place, z - centre
        # The stem meets the canopy off its centre, so that one side overhangs further.
        stem = across - rng.uniform(-0.4, 0.4) * half_width - rng.uniform(-0.35, 0.35) * down
        stem = abs(stem) - rng.uniform(0.03, 0.07) - rng.uniform(0.1, 0.4) * down**2
        tilted = down - rng.uniform(-0.2, 0.2) * across
        canopy = half_height * (np.hypot(across / half_width, tilted / half_height) - 1)
        parts += [np.maximum(stem, -down), canopy]
    # A soft minimum rounds the corners where the parts meet.
    return -0.025 * np.log(sum(np.exp(-part / 0.025) for part in parts))
