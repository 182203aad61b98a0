"""How far a speed's pressures are from the data, through the solver or a surrogate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from wavecast.inversion.observations import Observations, noise_deviation
from wavecast.inversion_options import TIGHTEST_TOLERANCE, solver_tolerance
from wavecast.prediction import Surrogate
from wavecast.solvers import solve

# Pressures of one call, which bounds an ensemble's memory.
VALUES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Misfit:
    """At one frequency. `level` is the relative size of the noise and the forward map's error."""

    frequency: float
    observed: Tensor
    predict: Callable[[Tensor], Tensor]
    level: float

    @property
    def size(self) -> int:
        return 2 * self.observed.numel()

    def residuals(self, speeds: Tensor) -> Tensor:
        """(count, nz, nx) -> (count, size) real numbers, in which the noise has unit variance."""
        deviation = noise_deviation(self.observed.numpy(), self.level)
        pieces = [
            torch.view_as_real((self.predict(batch) - self.observed) / deviation).flatten(1).float()
            for batch in speeds.split(max(1, VALUES_AT_ONCE // self.observed.numel()))
        ]
        return torch.cat(pieces)

    def relative(self, residuals: Tensor) -> float:
        """‖predicted − observed‖ / ‖observed‖, as a root mean square over the rows."""
        return self.level * math.sqrt(residuals.detach().square().mean())


def solver_misfits(data: Observations, frequencies: Sequence[float]) -> list[Misfit]:
    tolerance = solver_tolerance(data.noise)
    return [
        Misfit(
            frequency,
            torch.from_numpy(data.pressure[data.frequencies.index(frequency)]),
            partial(solve, **data.geometry, frequency=frequency, tolerance=tolerance),
            math.hypot(data.noise, TIGHTEST_TOLERANCE),
        )
        for frequency in frequencies
    ]


def surrogate_misfits(
    surrogate: Surrogate, data: Observations, exact: list[Misfit], draws: Tensor, *, strict: bool
) -> list[Misfit]:
    """A surrogate's own error counts as noise. It is measured on `draws` from the prior.

    Unless `strict`, frequencies that the surrogate refuses are left out.
    """
    forward = surrogate.record["model"]
    if surrogate.task.real_part:
        raise ValueError(f"{forward} learned only the pressure's real part, and cannot invert.")
    misfits: list[Misfit] = []
    for misfit in exact:
        predict: Callable[[Tensor], Tensor] = partial(
            surrogate.predict, **data.geometry, frequency=misfit.frequency
        )
        try:
            predicted = predict(draws)
        except ValueError as refusal:
            if strict or (misfit is exact[-1] and not misfits):
                raise ValueError(f"{forward} cannot predict this survey: {refusal}") from None
            continue
        true = misfit.predict(draws)
        error = float((predicted - true).norm() / true.norm())
        misfits.append(
            Misfit(misfit.frequency, misfit.observed, predict, math.hypot(misfit.level, error))
        )
    return misfits
