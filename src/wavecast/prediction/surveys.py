"""Predicting surveys: the pressure on the line of receivers that a model was trained for."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast.prediction.request import ROUNDING, Request, plain
from wavecast.prediction.surrogate import Surrogate, trained_places
from wavecast.training.tasks import SurveyTask

if TYPE_CHECKING:  # It brings the Fourier models' kernels, which born does not need.
    from wavecast.models.hyperneural import Hyperneural

# A function from speeds to (batch, sources, all the receivers), and how many sources.
type Responses = tuple[Callable[[Tensor], Tensor], int]


class SurveySurrogate(Surrogate):
    task: SurveyTask

    def predict(
        self,
        speed: ArrayLike | Tensor,
        *,
        spacing: ArrayLike,
        frequency: float | None = None,
        sources: ArrayLike | None = None,
        receivers: ArrayLike | None = None,
    ) -> Any:
        """As `Surrogate.predict`, but the result is ([batch,] sources, receivers).

        Args:
            sources: Rows of (x, z) in m, from among the model's; for hyperneural, anywhere between
                its first and its last. By default all of the model's.
            receivers: Rows of (x, z) in m, from among the model's. By default all of those.
        """
        request = Request(speed, spacing, receivers, self.task.extent, self.device)
        self._check_frequency(plain(frequency))
        line = np.array(self.task.receivers)
        points = line if request.points is None else request.points
        chosen = trained_places(request, points, line, "receiver")
        responses, count = self._responses(request, sources)
        self._warn_if_unfamiliar(request)
        return self._answer(request, lambda c: responses(c)[..., chosen], count, len(chosen))

    def _responses(self, request: Request, sources: ArrayLike | None) -> Responses:
        chosen = self._source_indices(request, sources)
        return lambda speed: self._unit_pressure(speed)[:, chosen, 0], len(chosen)


class HyperneuralSurrogate(SurveySurrogate):
    model: "Hyperneural"

    def _responses(self, request: Request, sources: ArrayLike | None) -> Responses:
        if sources is None:
            return super()._responses(request, None)
        asked = request.sources(sources)
        first, last = self.model.source_x.min(), self.model.source_x.max()
        depth = self.task.sources[0][1]
        along = asked[:, 0].clip(first, last)
        off_line = np.hypot(asked[:, 0] - along, asked[:, 1] - depth) > ROUNDING * depth
        for row in np.flatnonzero(off_line):
            left, top = request.origin
            raise ValueError(
                f"sources[{row}] is at (x, z) = {request.position(asked[row])}, but the model was "
                f"trained for x from {left + first:g} to {left + last:g} m at z = {top + depth:g} "
                "m. Train one for this source, or use wavecast.solve."
            )
        encoded = self.model.encoded(along)

        def responses(speed: Tensor) -> Tensor:
            return self.model.responses(self._inputs(speed)["speed"], encoded) / self.task.amplitude

        return responses, len(along)
