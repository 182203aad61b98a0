"""What an inversion finds, and how it got there."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from time import perf_counter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wavecast.arrays import load_arrays, save_arrays
from wavecast.inversion_options import DEPTH, POOR_FIT


class Step(NamedTuple):
    seconds: float
    frequency: float  # the highest so far
    misfit: float  # relative, at that frequency, by the forward map


class History:
    """Collects steps, and passes each on to `watcher`."""

    def __init__(self, watcher: Callable[[Step], Any] | None) -> None:
        self.steps: list[Step] = []
        self._began, self._watcher = perf_counter(), watcher

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    def add(self, frequency: float, misfit: float) -> None:
        self.steps.append(Step(self.seconds, frequency, misfit))
        if self._watcher:
            self._watcher(self.steps[-1])


class Scores(NamedTuple):
    """Root mean squares in m/s, from the surface down to some depth. NaN where unknown."""

    start_error: float
    error: float
    spread: float


@dataclass(frozen=True)
class Estimate:
    """Speeds are (nz, nx), in m/s."""

    speed: NDArray[np.floating]
    start: NDArray[np.floating]
    spacing: tuple[float, float]
    frequencies: NDArray[np.floating]  # those that were used
    misfits: NDArray[np.floating]  # ‖solved − observed‖ / ‖observed‖ at each, always by the solver
    noise: float
    history: NDArray[np.floating]  # rows of Step
    seconds: float
    method: str
    forward: str
    spread: NDArray[np.floating] | None = None  # of the members about `speed`, if there are any
    truth: NDArray[np.floating] | None = None

    @property
    def fits(self) -> bool:
        """Whether the estimate explains the data. If not, neither it nor its spread is sound."""
        return bool(self.misfits.max() <= POOR_FIT * self.noise)

    def scores(self, depth: float = DEPTH) -> Scores:
        rows = int(depth / self.spacing[1] + 1e-9) + 1
        unknown = np.full(self.speed.shape, np.nan)
        truth, spread = (unknown if each is None else each for each in (self.truth, self.spread))
        parts = self.start - truth, self.speed - truth, spread
        return Scores(*(float(np.sqrt(np.mean(part[:rows] ** 2))) for part in parts))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_arrays(path, vars(self))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        names = [field.name for field in fields(cls)]
        arrays: dict[str, Any] = load_arrays(path, names[:-2], names[-2:])
        plain = {name: value if value.ndim else value.item() for name, value in arrays.items()}
        plain["spacing"] = tuple(plain["spacing"].tolist())
        return cls(**plain)
