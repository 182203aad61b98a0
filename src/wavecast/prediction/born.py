"""Predicting with born, which takes any source and a band of frequencies, and checks itself."""

import warnings
from functools import partial
from math import prod
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast import survey
from wavecast.grid import Matrix
from wavecast.models.born.model import CASES, Born
from wavecast.prediction.request import GRADIENT_BATCH, ROUNDING, Request, plain
from wavecast.prediction.surrogate import Surrogate

TOLERANCE = 0.02
# The fixed stages promise no tolerance, but an estimate above this is a failure.
FAILURE = 0.1
# The band reaches down to this fraction of the trained frequency: 7 Hz from 15.
BAND = 7 / 15
# Sources times samples at once on a GPU.
GPU_CASES = 256
# An adjoint gradient keeps none of the stages, so a backward pass can hold this many.
ADJOINT_CASES = 256
# The most sources in one group, and the most sources times receivers.
GROUP_SOURCES, GROUP_VALUES = 256, 2**16


class InaccurateWarning(UserWarning):
    """A prediction's own estimate says that it is worse than was asked, or cannot tell."""


class BornSurrogate(Surrogate):
    model: Born

    def predict(
        self,
        speed: ArrayLike | Tensor,
        *,
        spacing: ArrayLike,
        frequency: float | None = None,
        sources: ArrayLike | None = None,
        receivers: ArrayLike | None = None,
        tolerance: float | None = TOLERANCE,
        return_estimate: bool = False,
    ) -> Any:
        """As `Surrogate.predict`, for any sources and from 7/15 of the model's frequency up to it.

        Args:
            receivers: By default the nodes of `speed`, or the line if it was trained on a survey.
            tolerance: Stages and nodes are added, for each sample and source apart, until the
                estimated error is below this. None runs the model's fixed stages alone.
            return_estimate: Also return the estimated relative L² error over the whole domain,
                ([batch,] sources). Without it, a missed tolerance gives an `InaccurateWarning`.
        """
        request = Request(speed, spacing, receivers, self.task.extent, self.device)
        if receivers is None:
            request.points = self.model.receivers
        hertz = self._frequency_in_band(plain(frequency))
        if tolerance is not None:
            tolerance = survey.checked_positive(tolerance, "tolerance")
        places = self.model.sources if sources is None else request.sources(sources)
        self._warn_if_unfamiliar(request, "born knows the equation, so go by its error estimate.")

        if not self.model.full_speed:
            warnings.warn(
                "This born sees only a reduced speed, and neither its tolerance nor its estimate "
                'counts what that loses. It is for comparisons: predict with load("born").',
                InaccurateWarning,
                stacklevel=2,
            )

        def wavefields(group: Matrix, batch: Tensor) -> tuple[Tensor, Tensor]:
            if not self.model.full_speed:
                batch = 1000 * self._inputs(batch)["restored_speed"][:, 0]
            at = request.shape if request.points is None else request.points
            return self.model.wavefields(
                batch, hertz, group, at, spacing=request.spacing, tolerance=tolerance
            )

        held = GRADIENT_BATCH if tolerance is None else ADJOINT_CASES
        most = request.most_at_once(CASES if self.device.type == "cpu" else GPU_CASES, held)
        # Sources share their work, but each adds the receivers' worth of set-up and memory.
        affordable = min(GROUP_VALUES // prod(request.read_shape), GROUP_SOURCES)
        together = request.most_at_once(max(most, affordable), held)
        pressure = request.empty(len(places), *request.read_shape, dtype=torch.cfloat)
        estimate = request.empty(len(places), dtype=torch.float32)
        for start in range(0, len(places), together):
            group = slice(start, start + together)
            request.fill(
                (pressure, estimate),
                partial(wavefields, places[group]),
                request.most_at_once(max(1, most // len(places[group]))),
                group,
                held,
            )
        if return_estimate:
            return request.answer(pressure), request.answer(estimate.detach())
        _warn_of_failures(estimate.numpy(force=True), FAILURE if tolerance is None else tolerance)
        return request.answer(pressure)

    def _frequency_in_band(self, frequency: float | None) -> float:
        highest = self.task.frequency
        hertz = highest if frequency is None else survey.checked_positive(frequency, "frequency")
        if not BAND * (1 - ROUNDING) <= hertz / highest <= 1 + ROUNDING:
            raise ValueError(
                f"frequency is {hertz:g} Hz, but the model was made for {BAND * highest:g} to "
                f"{highest:g} Hz. Train one for this frequency, or use wavecast.solve."
            )
        return hertz


def _warn_of_failures(estimate: Matrix, limit: float) -> None:
    if failures := np.count_nonzero(estimate > limit):
        sample, source = np.unravel_index(estimate.argmax(), estimate.shape)
        warnings.warn(
            f"{failures} of {estimate.size} wavefields have an estimated error above {limit:g}: "
            f"up to {estimate.max():.2g}, for sample {sample} and source {source}. Use "
            "wavecast.solve for those; return_estimate=True says which they are.",
            InaccurateWarning,
            stacklevel=3,
        )
