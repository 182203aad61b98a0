"""An inversion's defaults, which the config and the command line read without importing torch."""

from typing import NamedTuple

SOLVER = "solver"
START = 3250.0
# The paper's training family.
LENGTHS, SMOOTHNESS, SPEED_RANGE = (0.1, 0.1), 1.0, (1500.0, 5000.0)
NOISE = 0.01
# Thirty times tighter than an inversion's at that noise, so the data come from a finer mesh.
DATA_TOLERANCE = 1e-4
TIGHTEST_TOLERANCE = 3e-4
# A final misfit of so many times the noise is no fit.
POOR_FIT = 5
# In m. Errors are scored from the surface down to here.
DEPTH = 400.0


class Effort(NamedTuple):
    iterations: int  # at most, for each frequency
    members: int
    fewest_members: int


METHODS = {"lbfgs": Effort(300, 4, 1), "kalman": Effort(8, 1000, 3)}


def solver_tolerance(noise: float) -> float:
    """Of an inversion's own solves: well below the noise, but no tighter than is cheap."""
    return min(max(0.3 * noise, TIGHTEST_TOLERANCE), 0.03)
