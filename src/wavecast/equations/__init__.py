"""The Bregman paper's seven data sets: random initial conditions, and solvers for them."""

from wavecast.equations.registry import EQUATIONS, equation_layout, equation_settings
from wavecast.equations.sampling import Samples, sample_solutions

__all__ = ["EQUATIONS", "Samples", "equation_layout", "equation_settings", "sample_solutions"]
