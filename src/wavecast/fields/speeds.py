"""Whittle–Matérn wave speeds (Lara Benitez et al., J. Comput. Phys. 2024, §3.4)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from wavecast.arguments import checked_choice, checked_pair, checked_shape
from wavecast.fields.embedding import embed
from wavecast.fields.synthesis import Embedding
from wavecast.seeds import sample_seeds
from wavecast.survey import checked_positive

# The Matérn argument is 2√ν·r in the published data and √(2ν)·r in the paper's equation 14:
# the same field, with lengths in this ratio.
LENGTH_FACTORS = {"published": 1.0, "equation_14": 2**0.5}
# Beyond these many cells, an axis is uncorrelated or too long to embed.
CELL_LIMITS = (1e-30, 1e30)
# Roughly what set-up holds for each node of the grid, and for each node along an axis.
BYTES_PER_NODE, BYTES_PER_AXIS_NODE = 32, 8000


def sample_speeds(
    count: int,
    *,
    shape: Sequence[int] = (128, 128),
    lengths: Sequence[float] = (0.1, 0.1),
    smoothness: float = 1.0,
    speed_range: Sequence[float] | None = (1500.0, 5000.0),
    seed: int = 0,
    convention: str = "published",
    stream: Sequence[str] = (),
    start: int = 0,
) -> NDArray[np.float32]:
    """Draw wave speeds from a Gaussian field with covariance 2^(1−ν) / Γ(ν) · s^ν K_ν(s).

    Sample i of a stream is the same, bit for bit, whatever `count` and `start` select it.

    Args:
        count: Number of samples.
        shape: Nodes (nz, nx).
        lengths: Correlation lengths (λx, λz), as fractions of each axis's own extent.
        smoothness: ν, above zero.
        speed_range: Every sample's minimum and maximum in m/s, or None for the zero-mean,
            unit-variance field itself.
        seed: A whole number, zero or more.
        convention: With r = |(Δx / λx, Δz / λz)|, "published" is s = 2√ν·r, which made the
            paper's data, and "equation_14" is s = √(2ν)·r, which the paper states.
        stream: Names that select an independent sequence, such as (family, split).
        start: Index of the first sample.

    Returns:
        Speeds in m/s, shape (count, nz, nx), row 0 at the surface.
    """
    seeds = sample_seeds(count, seed, stream, start)
    ends = None if speed_range is None else _checked_range(speed_range)
    nz, nx = checked_shape(shape)
    needed = (4 * int(count) + BYTES_PER_NODE) * nz * nx + BYTES_PER_AXIS_NODE * (nz + nx)
    if needed > (memory := psutil.virtual_memory().total):
        raise ValueError(
            f"count = {count:,} samples of shape {(nz, nx)} need {needed // 10**9:,} GB, but this "
            f"machine has {memory / 1e9:.0f} GB. Draw them in pieces with start, or shrink shape."
        )
    embedding = embedding_for((nz, nx), lengths, smoothness, convention)

    speeds = np.empty((count, nz, nx), np.float32)
    for speed, entropy in zip(speeds, seeds, strict=True):
        speed[:] = embedding.draw(entropy)
        if ends is not None:
            _stretch(speed, *ends)
    return speeds


def embedding_for(
    shape: Sequence[int], lengths: Sequence[float], smoothness: float, convention: str
) -> Embedding:
    """The embedding that `sample_speeds` draws from, or a ValueError if there is none."""
    shape = checked_shape(shape)
    cells = lengths_in_cells(shape, lengths, convention)
    return embed(shape, cells, checked_positive(smoothness, "smoothness"))


def lengths_in_cells(
    shape: Sequence[int], lengths: Sequence[float], convention: str
) -> tuple[float, float]:
    """Along (z, x), as `Matern.of` takes them."""
    along_x, along_z = (
        checked_positive(length, "each of lengths")
        for length in checked_pair(lengths, "lengths", "x, z")
    )
    nz, nx = shape
    factor = LENGTH_FACTORS[checked_choice(convention, "convention", LENGTH_FACTORS)]
    cells = np.clip([factor * along_z * (nz - 1), factor * along_x * (nx - 1)], *CELL_LIMITS)
    return tuple(cells.tolist())


def _stretch(field: NDArray[np.float32], low: np.float32, high: np.float32) -> None:
    """Map the field's minimum and maximum exactly onto low and high, in place."""
    field -= field.min()
    peak = field.argmax()
    field *= (high - low) / field.flat[peak]
    field += low
    np.minimum(field, high, out=field)  # rounding may overshoot the top, or fall short of it
    field.flat[peak] = high


def _checked_range(speed_range: Any) -> tuple[np.float32, np.float32]:
    low, high = (
        checked_positive(end, "each of speed_range")
        for end in checked_pair(speed_range, "speed_range", "lowest, highest")
    )
    if max(low, high) > float(np.finfo(np.float32).max) or not np.float32(low) < np.float32(high):
        raise ValueError(
            f"speed_range must rise from the lowest speed to the highest, in m/s and in single "
            f"precision, but is {speed_range!r}."
        )
    return np.float32(low), np.float32(high)
