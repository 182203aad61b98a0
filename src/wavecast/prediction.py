"""A trained model in place of the solver."""

import os
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from wavecast import survey
from wavecast.receivers import Receivers
from wavecast.training.runs import TrainedRun, load_run
from wavecast.training.steps import INFERENCE_BATCH
from wavecast.training.tasks import WavefieldTask

# A frequency, source or side this near the model's, as a fraction, is the same one rounded.
ROUNDING = 1e-4
# Bounds the speeds in one batch, when the caller's grid is large.
BATCH_VALUES = 2**22
# A backward pass holds the hidden fields of this many samples, and recomputes those of the rest.
GRADIENT_BATCH = 4


def load(run: str | os.PathLike[str], *, device: str | None = None) -> "Surrogate":
    """The trained model in a run's folder, on CUDA when present, else the CPU."""
    return Surrogate(load_run(run, device))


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

        Args:
            speed: In m/s, (nz, nx) or (batch, nz, nx), on any grid over the model's domain.
            spacing: In m; one number or (dx, dz).
            frequency: In Hz. It must be the model's, which is the default.
            sources: Rows of (x, z) in m, from among the model's. By default all of those.
            receivers: Rows of (x, z) in m. By default the nodes of `speed`.

        Returns:
            complex64, ([batch,] sources, nz, nx) or ([batch,] sources, receivers). A tensor in
            gives a tensor out, on the same device and differentiable in the speed.
        """
        values = survey.checked_speed(_plain(speed))
        shape = values.shape[-2:]
        extent = self._checked_extent(shape, _plain(spacing))
        survey.check_labels(speed, survey.checked_spacing(_plain(spacing)))
        self._check_frequency(_plain(frequency))
        chosen = self._source_indices(_plain(sources))
        points = None
        if receivers is not None:
            points = survey.checked_positions(_plain(receivers), "receivers", extent)
            points = points / extent * self.task.extent  # The two may differ by rounding.
        read = Receivers(
            self.task.extent,
            np.array(self.task.sources)[chosen],
            coarse=self.task.receiver_shape,
            solved_on=self.task.speed_shape,
            nodes=shape,
            points=points,
        )
        home = speed.device if isinstance(speed, Tensor) else "cpu"

        def pressure(batch: Any) -> Tensor:
            if not isinstance(batch, Tensor):
                batch = torch.from_numpy(batch.astype(np.float32, order="C"))
            inputs = self.task.inputs(batch.to(self.device))
            output = torch.cat([piece for _, piece in self.model.pieces(inputs)])
            return read(self.task.decode(output)[:, chosen] / self.task.amplitude).to(home)

        stack: Any = (speed if isinstance(speed, Tensor) else values).reshape(-1, *shape)
        if _needs_gradient(stack) and len(stack) > GRADIENT_BATCH:
            batches = stack.split(GRADIENT_BATCH)
            return torch.cat([checkpoint(pressure, b, use_reentrant=False) for b in batches])
        result = torch.empty(len(stack), len(chosen), *read.shape, dtype=torch.cfloat, device=home)
        size = int(np.clip(BATCH_VALUES // np.prod(shape), 1, INFERENCE_BATCH))
        for start in range(0, len(stack), size):
            result[start : start + size] = pressure(stack[start : start + size])
        result = result if values.ndim == 3 else result[0]
        return result if isinstance(speed, Tensor) else result.detach().numpy()

    def _checked_extent(self, shape: tuple[int, ...], spacing: ArrayLike) -> tuple[float, float]:
        (nz, nx), (dx, dz) = shape, survey.checked_spacing(spacing)
        extent = (nx - 1) * dx, (nz - 1) * dz
        if not np.allclose(extent, self.task.extent, rtol=ROUNDING, atol=0):
            width, depth = self.task.extent
            raise ValueError(
                f"The speed spans a domain {extent[0]:g} m wide and {extent[1]:g} m deep, but the "
                f"model was trained for {width:g} m by {depth:g} m. Give a window of that size "
                "(n nodes span n - 1 spacings), or use wavecast.solve."
            )
        return extent

    def _check_frequency(self, frequency: float | None) -> None:
        if frequency is None:
            return
        if (
            abs(survey.checked_positive(frequency, "frequency") / self.task.frequency - 1)
            > ROUNDING
        ):
            raise ValueError(
                f"frequency is {frequency:g} Hz, but the model was trained for "
                f"{self.task.frequency:g} Hz. Train one for this frequency, or use wavecast.solve."
            )

    def _source_indices(self, sources: ArrayLike | None) -> list[int]:
        known = np.array(self.task.sources)
        if sources is None:
            return list(range(len(known)))
        asked = survey.checked_sources(sources, self.task.extent)
        # Against each source's depth: under the free surface the amplitude is proportional to it.
        distance = np.linalg.norm(asked[:, None] - known, axis=-1) / known[:, 1]
        for row in np.flatnonzero(distance.min(axis=1) > ROUNDING):
            (x, z), (near_x, near_z) = asked[row], known[distance[row].argmin()]
            raise ValueError(
                f"sources[{row}] is at (x, z) = ({x:g}, {z:g}) m, but the nearest source that the "
                f"model was trained for is at ({near_x:g}, {near_z:g}) m. Train one for this "
                "source, or use wavecast.solve."
            )
        return distance.argmin(axis=1).tolist()


def _needs_gradient(speed: object) -> bool:
    return isinstance(speed, Tensor) and speed.requires_grad and torch.is_grad_enabled()


def _plain(value: Any) -> Any:
    """A tensor's values as a NumPy array, for checking; anything else as it is."""
    if not isinstance(value, Tensor):
        return value
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
