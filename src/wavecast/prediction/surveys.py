"""Predicting surveys: the pressure on the line of receivers that a model was trained for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast import survey
from wavecast.models.hyperneural import Hyperneural
from wavecast.prediction.request import ROUNDING, Request, plain
from wavecast.prediction.surrogate import Surrogate, trained_places
from wavecast.training.tasks import SurveyTask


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
        chosen = trained_places(points, line, "receiver")
        responses, count = self._responses(plain(sources))
        return self._answer(request, lambda c: responses(c)[..., chosen], count, len(chosen))

    def _responses(self, sources: ArrayLike | None) -> tuple[Callable[[Tensor], Tensor], int]:
        """A function from speeds to (batch, sources, all the receivers), and how many sources."""
        chosen = self._source_indices(sources)
        return lambda speed: self._unit_pressure(speed)[:, chosen, 0], len(chosen)


class HyperneuralSurrogate(SurveySurrogate):
    model: Hyperneural

    def _responses(self, sources: ArrayLike | None) -> tuple[Callable[[Tensor], Tensor], int]:
        if sources is None:
            return super()._responses(None)
        asked = survey.checked_sources(sources, self.task.extent)
        first, last = self.model.source_x.min(), self.model.source_x.max()
        depth = self.task.sources[0][1]
        along = asked[:, 0].clip(first, last)
        off_line = np.hypot(asked[:, 0] - along, asked[:, 1] - depth) > ROUNDING * depth
        for row in np.flatnonzero(off_line):
            raise ValueError(
                f"sources[{row}] is at (x, z) = ({asked[row, 0]:g}, {asked[row, 1]:g}) m, but the "
                f"model was trained for x from {first:g} to {last:g} m at z = {depth:g} m. Train "
                "one for this source, or use wavecast.solve."
            )
        encoded = self.model.encoded(along)

        def responses(speed: Tensor) -> Tensor:
            return self.model.responses(self._inputs(speed)["speed"], encoded) / self.task.amplitude

        return responses, len(along)
