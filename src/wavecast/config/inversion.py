"""The config's inversions."""

from typing import Annotated, Literal

from pydantic import Field

from wavecast import inversion_options as usual
from wavecast.config import values as kind
from wavecast.config.section import Section


class Lbfgs(Section):
    iterations: kind.Count = usual.METHODS["lbfgs"].iterations
    """At most, for each frequency."""
    members: kind.Count = usual.METHODS["lbfgs"].members
    """The estimate, and those that give the spread."""


class Kalman(Section):
    iterations: kind.Count = usual.METHODS["kalman"].iterations
    """At most, for each frequency."""
    members: Annotated[int, Field(ge=usual.METHODS["kalman"].fewest_members), kind.Number] = (
        usual.METHODS["kalman"].members
    )


class Inversion(Section):
    """Speeds recovered from surveys, by every method through every forward map."""

    dataset: kind.Name = "survey"
    """It gives the sources, the receivers, the true speeds and, by its family, the prior."""
    samples: kind.Count = 5
    """So many of its first test speeds are recovered."""
    frequencies: Annotated[list[kind.Positive], kind.Some, kind.Distinct] = [3, 7, 15]
    """In Hz. A surrogate uses those that it takes."""
    noise: kind.Fraction = usual.NOISE
    """Its norm over that of the data, at each frequency."""
    data_tolerance: Annotated[kind.Fraction, Field(ge=1e-6)] = usual.DATA_TOLERANCE
    """The solver's, for the data."""
    start: kind.Positive = usual.START
    """The constant starting speed in m/s."""
    depth: kind.Positive = usual.DEPTH
    """Errors are scored down to here, in m."""
    methods: Annotated[list[Literal["lbfgs", "kalman"]], kind.Some, kind.Distinct] = [
        "lbfgs",
        "kalman",
    ]
    forwards: Annotated[list[kind.Name], kind.Some, kind.Distinct] = [usual.SOLVER]
    """`solver`, or entries of `models`, as trained on the data set from the first seed."""
    lbfgs: Lbfgs = Lbfgs()
    kalman: Kalman = Kalman()
