"""Tasks: what a model is given, what it should answer, and how the answer is scored."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast import metrics
from wavecast.acquisition import check_real_amplitude, distances
from wavecast.models.operator import as_channels
from wavecast.models.registry import task_settings
from wavecast.survey import checked_positions, checked_positive, checked_sources
from wavecast.training.field_task import FieldTask
from wavecast.training.inputs import SPEED_INPUTS, require_shapes, speed_inputs

type Points = tuple[tuple[float, float], ...]  # rows of (x, z) in m


class Tally(Protocol):
    def add(self, prediction: Tensor, truth: Tensor) -> None:
        """Both are decoded."""

    def errors(self) -> dict[str, float]: ...


class Task(Protocol):
    """All that the trainer and the evaluation know of an equation. Samples lie along axis 0."""

    variables: ClassVar[tuple[str, ...]]  # the stored arrays that `examples` reads

    def examples(
        self, block: Mapping[str, NDArray[Any]], names: Collection[str] | None = None
    ) -> tuple[dict[str, Tensor], Tensor]:
        """The named inputs (by default all), and targets, from a block of stored samples."""

    def decode(self, output: Tensor) -> Tensor:
        """A model's output in the layout and units of the stored answer."""

    def loss(self, output: Tensor, target: Tensor) -> Tensor:
        """One value a sample."""

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        """The reported metrics, each with one value a sample."""

    def tally(self) -> Tally | None:
        """What gathers the metrics that only a whole set of samples has, if there are any."""

    def model_settings(self, model: str) -> dict[str, Any]:
        """The settings of the named model that the task fixes."""

    def description(self) -> dict[str, Any]:
        """What `task_from` rebuilds the task from, as values that JSON can hold."""


@dataclass(frozen=True, kw_only=True)
class WavefieldTask:
    """From the wave speed to the pressure of fixed sources at one frequency.

    Stored: `speed` (sample, z, x) in m/s, and complex `pressure` (sample, source, z, x), amplitude
    included. Both grids span the domain, edges included. A model gets the speed in km/s, in one of
    the forms of `SPEED_INPUTS`. It answers with two channels a source: real part, imaginary part.
    With `real_part` it answers with the first alone, and `decode` gives real values.
    """

    kind: ClassVar[str] = "wavefield"
    variables: ClassVar[tuple[str, ...]] = ("speed", "pressure")

    extent: tuple[float, float]  # (x, z) in m
    frequency: float  # in Hz
    sources: Points
    amplitude: complex
    speed_shape: tuple[int, int]  # (nz, nx)
    receiver_shape: tuple[int, int]
    reduction: str = "mean"  # one of grid.REDUCTIONS
    real_part: bool = False

    def __post_init__(self) -> None:
        width, depth = (checked_positive(side, "extent") for side in self.extent)
        self._set_plain(
            extent=(width, depth),
            frequency=checked_positive(self.frequency, "frequency"),
            sources=_points(checked_sources(self.sources, (width, depth))),
            amplitude=complex(self.amplitude),
            speed_shape=tuple(map(int, self.speed_shape)),
            receiver_shape=tuple(map(int, self.receiver_shape)),
        )
        checked_positive(abs(self.amplitude), "The amplitude's magnitude")
        if self.real_part:
            check_real_amplitude(self.amplitude)

    def _set_plain(self, **values: Any) -> None:
        # Callers and JSON bring lists and NumPy values; plain tuples compare and serialise.
        for name, value in values.items():
            object.__setattr__(self, name, value)

    @property
    def input_shape(self) -> tuple[int, int]:
        """The networks' grid."""
        return self.receiver_shape

    def inputs(self, speed: Tensor, names: Collection[str] | None = None) -> dict[str, Tensor]:
        """The model's inputs, from speeds (sample, z, x) in m/s on any grid over the domain."""
        return speed_inputs(
            speed,
            SPEED_INPUTS if names is None else names,
            stored=self.speed_shape,
            reduced=self.input_shape,
            reduction=self.reduction,
        )

    def examples(
        self, block: Mapping[str, NDArray[Any]], names: Collection[str] | None = None
    ) -> tuple[dict[str, Tensor], Tensor]:
        recorded = (len(self.sources), *self.receiver_shape)
        require_shapes(block, speed=self.speed_shape, pressure=recorded)
        pressure = torch.tensor(block["pressure"], dtype=torch.cfloat)
        targets = as_channels(pressure, real_part=self.real_part).contiguous()
        return self.inputs(torch.tensor(block["speed"]), names), targets

    def decode(self, output: Tensor) -> Tensor:
        return output if self.real_part else torch.complex(output[:, 0::2], output[:, 1::2])

    def loss(self, output: Tensor, target: Tensor) -> Tensor:
        return metrics.relative_error(output, target)

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        return metrics.wavefield_errors(self.decode(output), self.decode(target))

    def tally(self) -> None:
        return None

    def model_settings(self, model: str = "fno") -> dict[str, Any]:
        return task_settings(model, self.kind, self._fixed())

    def _fixed(self) -> dict[str, Any]:
        return {
            "in_channels": 1,
            "out_channels": (1 if self.real_part else 2) * len(self.sources),
            "extent": self.extent,
            "frequency": self.frequency,
            "sources": self.sources,
            "amplitude": (self.amplitude.real, self.amplitude.imag),
            "output_shape": self.receiver_shape,
            "real_part": self.real_part,
        }

    def description(self) -> dict[str, Any]:
        fields = asdict(self) | {"amplitude": repr(self.amplitude)}
        if not self.real_part:  # A checkpoint from before this key must still match its task.
            del fields["real_part"]
        return {"kind": self.kind, **fields}


@dataclass(frozen=True, kw_only=True)
class SurveyTask(WavefieldTask):
    """The same, recorded on a line: `receiver_shape` is (1, receivers)."""

    kind: ClassVar[str] = "survey"

    receivers: Points = field(repr=False)
    network_shape: tuple[int, int]  # (nz, nx) of the reduced speed

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set_plain(
            receivers=_points(checked_positions(self.receivers, "receivers", self.extent)),
            network_shape=tuple(map(int, self.network_shape)),
        )
        if self.receiver_shape != (line := (1, len(self.receivers))):
            raise ValueError(f"receiver_shape is {self.receiver_shape}, but must be {line}.")

    @property
    def input_shape(self) -> tuple[int, int]:
        return self.network_shape

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        apart = output.new_tensor(distances(self.sources, self.receivers)).unsqueeze(1)
        far = metrics.far_error(self.decode(output), self.decode(target), apart)
        return super().errors(output, target) | {"rel_far": far}

    def _fixed(self) -> dict[str, Any]:
        return super()._fixed() | {"output_shape": None, "receivers": self.receivers}


def _points(rows: NDArray[np.float64]) -> Points:
    return tuple((x, z) for x, z in rows.tolist())


TASKS: dict[str, Any] = {task.kind: task for task in (WavefieldTask, SurveyTask, FieldTask)}


def task_from(description: Mapping[str, Any]) -> Task:
    """Rebuild a task from its `description()`."""
    settings = dict(description)
    return TASKS[settings.pop("kind")](**settings)
