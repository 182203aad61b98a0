"""The config's laws of wave speeds."""

from typing import Literal

from wavecast.config import values as kind
from wavecast.config.section import Section


class Family(Section):
    """A law of Whittle-Matern wave speeds."""

    lengths: kind.Sides
    """Correlation lengths [x, z], as fractions of each side."""
    smoothness: kind.Positive
    """The Matern parameter nu."""
    speed_range: kind.Interval
    """Each sample's lowest and highest speed in m/s."""


class Speeds(Section):
    seed: kind.Seed = 0
    """With the family, split and index, it fixes each sample."""
    convention: Literal["published", "equation_14"] = "published"
    """The Matern argument: that of the paper's data, or of its equation 14."""
