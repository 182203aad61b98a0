"""The config's computed bounds."""

from wavecast.config import values as kind
from wavecast.config.section import Section


class Bounds(Section):
    """The terms of the paper's theorems, for each trained model."""

    experiment: kind.Name = "helmholtz_15hz"
