"""A trained model in place of the solver."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast import survey
from wavecast.grid import interpolation_matrix
from wavecast.training.runs import TrainedRun, load_run
from wavecast.training.steps import INFERENCE_BATCH
from wavecast.training.tasks import WavefieldTask

# A frequency, source or side this near the model's, as a fraction, is the same one rounded.
ROUNDING = 1e-4
# The model's grid has about five nodes a wavelength, too few for linear interpolation.
SPLINE_DEGREE = 5
# Bounds the values that a batch of speeds, or of partly interpolated wavefields, holds.
WORKING_VALUES = 2**22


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
        self._check_frequency(_plain(frequency))
        chosen = self._source_indices(_plain(sources))
        if receivers is None:
            outline, interpolate = shape, self._to_nodes(shape)
        else:
            points = survey.checked_positions(_plain(receivers), "receivers", extent) / extent
            outline, interpolate = (len(points),), self._to_points(points)

        stack = (speed if isinstance(speed, Tensor) else values).reshape(-1, *shape)
        size = int(np.clip(WORKING_VALUES // np.prod(shape), 1, INFERENCE_BATCH))
        home = speed.device if isinstance(speed, Tensor) else "cpu"
        result = torch.empty(len(stack), len(chosen), *outline, dtype=torch.complex64, device=home)
        for start in range(0, len(stack), size):
            batch = stack[start : start + size]
            if not isinstance(batch, Tensor):
                batch = torch.from_numpy(batch.astype(np.float32, order="C"))
            inputs = self.task.inputs(batch.to(self.device))
            output = torch.cat([piece for _, piece in self.model.pieces(inputs)])
            pressure = self.task.decode(interpolate(output))[:, chosen]
            result[start : start + size] = pressure / self.task.amplitude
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

    def _splines(self, z: ArrayLike, x: ArrayLike) -> list[Tensor]:
        """Matrices from the model's grid to depths and distances given as fractions."""
        return [
            torch.from_numpy(interpolation_matrix(nodes, at, SPLINE_DEGREE)).float().to(self.device)
            for nodes, at in zip(self.task.receiver_shape, (z, x), strict=True)
        ]

    def _to_nodes(self, shape: tuple[int, ...]) -> Callable[[Tensor], Tensor]:
        along_z, along_x = self._splines(*(np.linspace(0, 1, nodes) for nodes in shape))
        return lambda fields: along_z @ fields @ along_x.T

    def _to_points(self, points: np.ndarray) -> Callable[[Tensor], Tensor]:
        # Receivers often share depths and distances, so each gets its spline row once.
        (z, rows), (x, columns) = (np.unique(points[:, i], return_inverse=True) for i in (1, 0))
        along_z, along_x = self._splines(z, x)
        if len(z) * len(x) <= len(points) * along_x.shape[1] // 16:
            return lambda fields: (along_z @ fields @ along_x.T)[..., rows, columns]

        def interpolate(fields: Tensor) -> Tensor:
            size = max(1, WORKING_VALUES // fields[..., 0, :].numel())
            groups = [slice(start, start + size) for start in range(0, len(points), size)]
            values = [((along_z[rows[g]] @ fields) * along_x[columns[g]]).sum(-1) for g in groups]
            return torch.cat(values, dim=-1)

        return interpolate


def _plain(value: Any) -> Any:
    """A tensor's values as a NumPy array, for checking; anything else as it is."""
    if not isinstance(value, Tensor):
        return value
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
