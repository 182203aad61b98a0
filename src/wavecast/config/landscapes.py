"""The config's loss landscapes."""

from wavecast.config import values as kind
from wavecast.config.section import Section


class Landscapes(Section):
    """The training loss on the plane of a trajectory's first two principal components."""

    experiment: kind.Name = "helmholtz_15hz"
    models: list[kind.Name] = ["fno", "sfno", "sfno_eps_v1", "sfno_eps_v2"]
