"""The frame of a neural operator: lift, pad with zeros, run the blocks, crop, project."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models.fused import network as fused
from wavecast.models.fused.translation import Unfusable
from wavecast.models.operator import Operator

# The values in one hidden field of a thread's share of a piece on the CPU; see docs/models.md.
PIECE_VALUES = 1_600_000


class LiftedOperator(Operator):
    """Maps (batch, in_channels, *grid) to (batch, out_channels, *grid), on a line or a plane.

    Args:
        margins: The zeros before and after each axis.
    """

    lift: nn.Module
    blocks: nn.Sequential
    project: nn.Module

    def __init__(self, width: int, in_channels: int, dimensions: int, margins: tuple[int, int]):
        super().__init__()
        self.width, self.in_channels = width, in_channels
        self.dimensions, self.margins = dimensions, margins

    def check_grid(self, shape: Sequence[int]) -> None:
        """Raise ValueError for a grid that the blocks cannot take."""

    def features(self, given: Tensor) -> Tensor:
        """What is lifted."""
        return given

    def padded(self, shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(size + sum(self.margins) for size in shape)

    def most_samples(self, given: Tensor) -> int:
        """How many samples a piece may hold."""
        if not given.is_cpu:
            return len(given)
        values = math.prod(self.padded(given.shape[2:])) * self.width
        return max(1, PIECE_VALUES // values) * torch.get_num_threads()

    def piece_size(self, *inputs: Tensor) -> int:
        batch = len(inputs[0])
        return math.ceil(batch / math.ceil(batch / self.most_samples(inputs[0])))

    def forward(self, given: Tensor) -> Tensor:
        shape = tuple(given.shape)
        if len(shape) != 2 + self.dimensions or shape[1] != self.in_channels or shape[0] == 0:
            axes = "nx" if self.dimensions == 1 else "nz, nx"
            raise ValueError(
                f"The input must have shape (batch, {self.in_channels}, {axes}), with at least "
                f"one sample, but has shape {shape}."
            )
        self.check_grid(shape[2:])
        return torch.cat([self._run(piece) for piece in given.split(self.piece_size(given))])

    def _run(self, given: Tensor) -> Tensor:
        # The kernels put both margins last. Their layers commute with shifts, so that is the same.
        features, grid = self.features(given), self.padded(given.shape[2:])
        try:
            return fused.run(self.lift, [self.blocks, self.project], features, grid, self.unfused)
        except Unfusable:
            return self.unfused(features)

    def unfused(self, features: Tensor) -> Tensor:
        """The modules themselves."""
        axes = range(self.dimensions)
        v = features.permute(*(axis + 2 for axis in reversed(axes)), 0, 1)
        inside = tuple(slice(self.margins[0], self.margins[0] + size) for size in v.shape[:-2])
        # As in the kernels, the input is never rounded.
        with torch.autocast("cuda" if features.is_cuda else "cpu", enabled=False):
            v = self.lift(v)
        v = self.blocks(functional.pad(v, (0, 0, 0, 0, *self.margins * self.dimensions)))
        # Cropping after the pointwise projection gives the same values, and copies fewer.
        return self.project(v)[inside].permute(-2, -1, *reversed(axes)).to(features.dtype)
