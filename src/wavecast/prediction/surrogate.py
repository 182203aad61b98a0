"""Predicting with a model that answers for one frequency and fixed sources, on its own grid."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast import media, survey
from wavecast.acquisition import distances
from wavecast.grid import Matrix
from wavecast.prediction.familiarity import OutsideTrainingWarning, training_spans
from wavecast.prediction.request import ROUNDING, Request, plain
from wavecast.receivers import Receivers
from wavecast.training.runs import TrainedRun
from wavecast.training.steps import INFERENCE_BATCH
from wavecast.training.tasks import WavefieldTask


class Surrogate:
    """Predicts wavefields.

    Attributes:
        model: The `torch.nn.Module`, frozen and in evaluation mode.
        task: The domain, frequency, sources and grids that it was trained for.
        record: Its name and settings, and how it was trained.
    """

    def __init__(self, run: TrainedRun):
        if not isinstance(run.task, WavefieldTask):
            raise ValueError("This run was not trained to predict wavefields.")
        self.model, self.task, self.record = run.model, run.task, run.record
        self.device = run.device

    def __repr__(self) -> str:
        return f"<{self.record['model']} for {self.task}>"

    @cached_property
    def training_spans(self) -> media.Spans | None:
        """The speeds and roughness that it was trained on, if the run tells."""
        return training_spans(self.record)

    def predict(
        self,
        speed: ArrayLike | Tensor,
        *,
        spacing: ArrayLike,
        frequency: float | None = None,
        sources: ArrayLike | None = None,
        receivers: ArrayLike | None = None,
    ) -> Any:
        """Predict what `wavecast.solve` would answer: the pressure of a unit source.

        A medium unlike those of training gives an `OutsideTrainingWarning`. Positions are in an
        xarray's own coordinates, and otherwise count from the first node.

        Args:
            speed: In m/s, (nz, nx) or (batch, nz, nx), on any grid over the model's domain.
            spacing: In m; one number or (dx, dz).
            frequency: In Hz. It must be the model's, which is the default.
            sources: Rows of (x, z) in m, from among the model's. By default all of those.
            receivers: Rows of (x, z) in m. By default the nodes of `speed`.

        Returns:
            complex64, ([batch,] sources, nz, nx) or ([batch,] sources, receivers). A tensor in
            gives a tensor out, on the same device and differentiable in the speed. A model that
            learned only the real part gives that, as float32.
        """
        request = Request(speed, spacing, receivers, self.task.extent, self.device)
        self._check_frequency(plain(frequency))
        chosen = self._source_indices(request, sources)
        self._warn_if_unfamiliar(request)
        read = Receivers(
            self.task.extent,
            np.array(self.task.sources)[chosen],
            coarse=self.task.receiver_shape,
            solved_on=self.task.speed_shape,
            nodes=request.shape,
            points=request.points,
        )

        def wavefields(batch: Tensor) -> Tensor:
            return read(self._unit_pressure(batch)[:, chosen])

        return self._answer(request, wavefields, len(chosen), *read.shape)

    def _inputs(self, speed: Tensor) -> dict[str, Tensor]:
        return self.task.inputs(speed, self.model.inputs)

    def _unit_pressure(self, speed: Tensor) -> Tensor:
        """Complex (batch, the trained sources, ...), on the trained receivers."""
        output = torch.cat([piece for _, piece in self.model.pieces(self._inputs(speed))])
        return self.task.decode(output) / self.task.amplitude

    def _answer(self, request: Request, pressure: Callable[[Tensor], Tensor], *shape: int) -> Any:
        """Run a function from speeds to complex (batch, *shape) on all of the request's."""
        result = request.empty(*shape, dtype=torch.cfloat)
        size = request.most_at_once(INFERENCE_BATCH)
        request.fill((result,), lambda batch: (pressure(batch),), size)
        return request.answer(result.real.contiguous() if self.task.real_part else result)

    def _check_frequency(self, frequency: float | None) -> None:
        if frequency is None:
            return
        hertz = survey.checked_positive(frequency, "frequency")
        if abs(hertz / self.task.frequency - 1) > ROUNDING:
            raise ValueError(
                f"frequency is {hertz:g} Hz, but the model was trained for "
                f"{self.task.frequency:g} Hz. Train one for this frequency, or use wavecast.solve."
            )

    def _warn_if_unfamiliar(
        self, request: Request, advice: str = "Its error may be large: compare with wavecast.solve."
    ) -> None:
        usual = self.training_spans
        if usual and (departures := media.departures(request.values, usual)):
            warnings.warn(
                f"This lies outside the model's training: {'; '.join(departures)}. {advice}",
                OutsideTrainingWarning,
                stacklevel=3,
            )

    def _source_indices(self, request: Request, sources: ArrayLike | None) -> list[int]:
        known = np.array(self.task.sources)
        if sources is None:
            return list(range(len(known)))
        return trained_places(request, request.sources(sources), known, "source")


def trained_places(request: Request, asked: Matrix, known: Matrix, kind: str) -> list[int]:
    """Which of the `known` sources or receivers each row of (x, z) is."""
    # Against each one's depth: under the free surface the amplitude is proportional to it.
    distance = distances(asked, known) / known[:, 1]
    for row in np.flatnonzero(distance.min(axis=1) > ROUNDING):
        nearest = request.position(known[distance[row].argmin()])
        raise ValueError(
            f"{kind}s[{row}] is at (x, z) = {request.position(asked[row])}, but the nearest {kind} "
            f"that the model was trained for is at {nearest}. Train one for this {kind}, or use "
            "wavecast.solve."
        )
    return distance.argmin(axis=1).tolist()
