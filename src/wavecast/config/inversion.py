"""The config's inversions."""

from wavecast.config import values as kind
from wavecast.config.section import Section


class Inversion(Section):
    """Speeds recovered from surveys."""

    dataset: kind.Name = "survey"
