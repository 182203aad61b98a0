"""Tasks: what a model is given, what it should answer, and how the answer is scored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast import grid, metrics
from wavecast.models import MODELS
from wavecast.survey import checked_positive, checked_sources


class Task(Protocol):
    """All that the trainer and the evaluation know of an equation. Samples lie along axis 0."""

    variables: ClassVar[tuple[str, ...]]  # the stored arrays that `examples` reads

    def examples(self, block: Mapping[str, NDArray[Any]]) -> tuple[dict[str, Tensor], Tensor]:
        """Named inputs, and targets, from a block of stored samples."""

    def decode(self, output: Tensor) -> Tensor:
        """A model's output in the layout and units of the stored answer."""

    def loss(self, output: Tensor, target: Tensor) -> Tensor:
        """One value a sample."""

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        """The reported metrics, each with one value a sample."""

    def model_settings(self, model: str) -> dict[str, Any]:
        """The settings of the named model that the task fixes."""

    def description(self) -> dict[str, Any]:
        """What `task_from` rebuilds the task from, as values that JSON can hold."""


@dataclass(frozen=True, kw_only=True)
class WavefieldTask:
    """From the wave speed to the pressure of fixed sources at one frequency.

    Stored: `speed` (sample, z, x) in m/s, and complex `pressure` (sample, source, z, x), amplitude
    included. Both grids span the domain, edges included. A model gets the speed in km/s: as
    `speed`, reduced to the pressure's grid; as `restored_speed`, which is that alone, interpolated
    back; or as `full_speed`. It answers with two channels a source: real part, imaginary part.
    """

    variables: ClassVar[tuple[str, ...]] = ("speed", "pressure")

    extent: tuple[float, float]  # (x, z) in m
    frequency: float  # in Hz
    sources: tuple[tuple[float, float], ...]  # rows of (x, z) in m
    amplitude: complex
    speed_shape: tuple[int, int]  # (nz, nx)
    receiver_shape: tuple[int, int]
    reduction: str = "mean"  # one of grid.REDUCTIONS

    def __post_init__(self) -> None:
        # Callers and JSON bring lists and NumPy values; plain tuples compare and serialise.
        width, depth = (checked_positive(side, "extent") for side in self.extent)
        plain = {
            "extent": (width, depth),
            "frequency": checked_positive(self.frequency, "frequency"),
            "sources": tuple(map(tuple, checked_sources(self.sources, (width, depth)).tolist())),
            "amplitude": complex(self.amplitude),
            "speed_shape": tuple(map(int, self.speed_shape)),
            "receiver_shape": tuple(map(int, self.receiver_shape)),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        checked_positive(abs(self.amplitude), "The amplitude's magnitude")

    def inputs(self, speed: Tensor) -> dict[str, Tensor]:
        """The model's inputs, from speeds (sample, z, x) in m/s on any grid over the domain."""
        along_z, along_x = (
            _input_matrix(*sizes, self.reduction).to(speed.device)
            for sizes in zip(speed.shape[1:], self.speed_shape, self.receiver_shape, strict=True)
        )
        full = speed.float()
        back_z, back_x = (
            _restoring_matrix(*sizes, self.reduction).to(speed.device)
            for sizes in zip(self.speed_shape, self.receiver_shape, strict=True)
        )
        with torch.autocast(speed.device.type, enabled=False):
            reduced = along_z @ full @ along_x.T
            # Beside a sharp contrast, a spline could swing through zero.
            restored = (back_z @ reduced @ back_x.T).maximum(reduced.amin((1, 2), True) / 2)
        named = {"speed": reduced, "full_speed": full, "restored_speed": restored}
        return {name: values.unsqueeze(1) / 1000 for name, values in named.items()}

    def examples(self, block: Mapping[str, NDArray[Any]]) -> tuple[dict[str, Tensor], Tensor]:
        shapes = {"speed": self.speed_shape, "pressure": (len(self.sources), *self.receiver_shape)}
        for name, shape in shapes.items():
            if block[name].shape[1:] != shape:
                raise ValueError(
                    f"Each sample of {name} has shape {block[name].shape[1:]}, but the task is "
                    f"for {shape}. Use a data set with the model's grids and sources."
                )
        parts = np.stack([block["pressure"].real, block["pressure"].imag], 2, dtype=np.float32)
        return self.inputs(torch.tensor(block["speed"])), torch.from_numpy(parts).flatten(1, 2)

    def decode(self, output: Tensor) -> Tensor:
        return torch.complex(output[:, 0::2], output[:, 1::2])

    def loss(self, output: Tensor, target: Tensor) -> Tensor:
        return metrics.relative_error(output, target)

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        return metrics.wavefield_errors(self.decode(output), self.decode(target))

    def model_settings(self, model: str = "fno") -> dict[str, Any]:
        fixed = {
            "in_channels": 1,
            "out_channels": 2 * len(self.sources),
            "extent": self.extent,
            "frequency": self.frequency,
            "sources": self.sources,
            "amplitude": (self.amplitude.real, self.amplitude.imag),
            "output_shape": self.receiver_shape,
        }
        taken = MODELS[model].defaults if model in MODELS else {}
        return {key: value for key, value in fixed.items() if key in taken}

    def description(self) -> dict[str, Any]:
        return {"kind": "wavefield", **asdict(self), "amplitude": repr(self.amplitude)}


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def _input_matrix(given: int, stored: int, reduced: int, reduction: str) -> Tensor:
    # Going through the stored grid shows the model a medium as it would have seen it in training.
    to_stored = grid.resampling_matrix(given, stored)
    return torch.from_numpy(grid.reduction_matrix(stored, reduced, reduction) @ to_stored).float()


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def _restoring_matrix(stored: int, reduced: int, reduction: str) -> Tensor:
    return torch.from_numpy(grid.restoring_matrix(stored, reduced, reduction)).float()


TASKS: dict[str, Any] = {"wavefield": WavefieldTask}


def task_from(description: Mapping[str, Any]) -> Task:
    """Rebuild a task from its `description()`."""
    settings = dict(description)
    return TASKS[settings.pop("kind")](**settings)
