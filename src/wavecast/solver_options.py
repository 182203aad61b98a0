"""The solver's settings and their limits. Light to import, so that a config can be checked."""

from dataclasses import dataclass

from wavecast.arguments import checked_choice, checked_whole
from wavecast.survey import checked_positive

METHODS = ("auto", "hdg", "fd")
BOUNDARIES = ("absorbing", "pml")
TIGHTEST_TOLERANCE = 1e-8
DEFAULT_HDG_ORDER = 4
HIGHEST_HDG_ORDER = 10


@dataclass(frozen=True)
class Options:
    """See `solve`. Making one checks it."""

    method: str = "auto"
    tolerance: float = 1e-3
    order: int | None = None
    mesh_size: float | None = None
    boundary: str = "absorbing"

    def __post_init__(self) -> None:
        checked_choice(self.method, "method", METHODS)
        checked_choice(self.boundary, "boundary", BOUNDARIES)
        if not TIGHTEST_TOLERANCE <= checked_positive(self.tolerance, "tolerance") < 1:
            raise ValueError(
                f"tolerance is {self.tolerance:g}, but it is a relative error: "
                f"give at least {TIGHTEST_TOLERANCE:g} and less than 1."
            )
        if self.order is not None:
            if self.method != "hdg":
                raise ValueError(f"order is for method='hdg'. Leave it out for {self.method!r}.")
            checked_whole(self.order, "order", most=HIGHEST_HDG_ORDER)
        if self.mesh_size is not None:
            if self.method == "auto":
                raise ValueError(
                    "method='auto' chooses its own mesh. Leave mesh_size out and set tolerance, "
                    "or choose method='hdg' or 'fd'."
                )
            checked_positive(self.mesh_size, "mesh_size")
