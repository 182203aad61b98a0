"""Helmholtz solvers: three schemes on one elimination. `docs/solver.md` explains the method."""

from wavecast.solvers.helmholtz import solve

__all__ = ["solve"]
