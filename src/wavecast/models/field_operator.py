"""The frame that the Bregman paper's models share, as its authors' code has it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from wavecast.models.activations import activation_named
from wavecast.models.lifted import LiftedOperator
from wavecast.models.registry import check_points

# A piece keeps about this many values for its backward pass at most: 4 GB in float32.
KEPT_VALUES = 10**9
_FRAME = (
    *("dimensions", "width", "hidden", "padding"),
    *("in_channels", "out_channels", "normalise", "input_noise"),
)


def frame_and_layers(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A model's settings, parted into those of `FieldOperator` and the rest."""
    layers = dict(settings)
    return {key: layers.pop(key) for key in _FRAME}, layers


class FieldOperator(LiftedOperator):
    """No coordinates, padding on both sides, and two pointwise maps each to lift and to project.

    Args:
        normalise: Whether the layers see the training inputs at mean 0 and deviation 1. Their
            answer is then scaled back in the same way.
        input_noise: The deviation of what is added to the layers' input in training.
        least_points: Along each axis, once padded.
        kept_fields: About how many hidden fields a block keeps for the backward pass.
        between: The activations inside the lift and inside the projection.
        linear: Makes each of their maps.
    """

    inputs = ("field",)
    moments: Tensor | None  # the training inputs' mean and deviation

    def __init__(
        self,
        blocks: Iterable[nn.Module],
        *,
        dimensions: int,
        width: int,
        hidden: int,
        padding: int,
        in_channels: int,
        out_channels: int,
        normalise: bool,
        input_noise: float,
        least_points: int = 1,
        kept_fields: int = 3,
        between: tuple[str, str] = ("gelu", "gelu"),
        linear: Callable[[int, int], nn.Module] = nn.Linear,
    ):
        super().__init__(width, in_channels, dimensions, (padding, padding))
        self.least_points, self.kept_fields = least_points, kept_fields
        self.input_noise = input_noise
        self.register_buffer("moments", torch.tensor([0.0, 1.0]) if normalise else None)
        first, last = map(activation_named, between)
        self.lift = nn.Sequential(linear(in_channels, hidden), first, linear(hidden, width))
        self.blocks = nn.Sequential(*blocks)
        self.project = nn.Sequential(linear(width, hidden), last, linear(hidden, out_channels))

    def prepare(self, blocks: Iterable[tuple[Mapping[str, Tensor], Tensor]]) -> None:
        if self.moments is None:
            return
        fields = (inputs["field"].double() for inputs, _ in blocks)
        sums = [torch.stack([(field**power).sum() for power in range(3)]) for field in fields]
        count, total, squares = torch.stack(sums).sum(0)
        deviation = (squares / count - (total / count) ** 2).clamp(min=0).sqrt()
        self.moments.copy_(torch.stack([total / count, deviation.where(deviation > 0, 1)]))

    def features(self, given: Tensor) -> Tensor:
        if self.moments is not None:
            given = (given - self.moments[0]) / self.moments[1]
        if self.training and self.input_noise:
            given = given + self.input_noise * torch.randn_like(given)
        return given

    def forward(self, given: Tensor) -> Tensor:
        answer = super().forward(given)
        return answer if self.moments is None else self.moments[0] + self.moments[1] * answer

    def check_grid(self, shape: Sequence[int]) -> None:
        check_points(shape, self.least_points, self.margins[0])

    def most_samples(self, given: Tensor) -> int:
        if any(isinstance(part, nn.BatchNorm1d) and part.training for part in self.modules()):
            return len(given)
        values = math.prod(self.padded(given.shape[2:])) * self.width
        fitting = KEPT_VALUES // (values * self.kept_fields * len(self.blocks))
        return max(1, min(fitting, super().most_samples(given)))
