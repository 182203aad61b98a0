"""The frame that the Bregman paper's models share, as its authors' code has it."""

import math
from collections.abc import Callable, Iterable, Sequence

from torch import Tensor, nn

from wavecast.models.activations import activation_named
from wavecast.models.lifted import LiftedOperator

# A piece keeps about this many values for its backward pass at most: 4 GB in float32.
KEPT_VALUES = 10**9


class FieldOperator(LiftedOperator):
    """No coordinates, padding on both sides, and two pointwise maps each to lift and to project.

    Args:
        least_points: Along each axis, once padded.
        kept_fields: About how many hidden fields a block keeps for the backward pass.
        between: The activations inside the lift and inside the projection.
        linear: Makes each of their maps.
    """

    inputs = ("field",)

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
        least_points: int = 1,
        kept_fields: int = 3,
        between: tuple[str, str] = ("gelu", "gelu"),
        linear: Callable[[int, int], nn.Module] = nn.Linear,
    ):
        super().__init__(width, in_channels, dimensions, (padding, padding))
        self.least_points, self.kept_fields = least_points, kept_fields
        first, last = map(activation_named, between)
        self.lift = nn.Sequential(linear(in_channels, hidden), first, linear(hidden, width))
        self.blocks = nn.Sequential(*blocks)
        self.project = nn.Sequential(linear(width, hidden), last, linear(hidden, out_channels))

    def check_grid(self, shape: Sequence[int]) -> None:
        if min(self.padded(shape)) < self.least_points or min(shape) == 0:
            raise ValueError(
                f"The grid is {list(shape)}, but the model's modes need {self.least_points} points "
                "an axis, padding included. Lower modes, or use a finer grid."
            )

    def most_samples(self, given: Tensor) -> int:
        if any(isinstance(part, nn.BatchNorm1d) and part.training for part in self.modules()):
            return len(given)
        values = math.prod(self.padded(given.shape[2:])) * self.width
        fitting = KEPT_VALUES // (values * self.kept_fields * len(self.blocks))
        return max(1, min(fitting, super().most_samples(given)))
