"""The baseline that ignores the medium: the training set's mean answer."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

from wavecast.models.operator import Operator


class MeanField(Operator):
    """Answers zero until `prepare` has seen a training set. It has no weight to descend."""

    inputs = ("speed",)
    takes_bfloat16 = False
    mean: Tensor  # (out_channels, nz, nx)

    def __init__(self, out_channels: int):
        super().__init__()
        self.register_buffer("mean", torch.zeros(out_channels, 1, 1))
        self.register_load_state_dict_pre_hook(_take_stored_shape)

    def prepare(self, blocks: Iterable[tuple[Mapping[str, Tensor], Tensor]]) -> None:
        total, count = self.mean.new_zeros((), dtype=torch.float64), 0
        for _, targets in blocks:
            total, count = total + targets.sum(0, dtype=torch.float64), count + len(targets)
        self.mean = (total / count).to(self.mean.dtype)

    def forward(self, speed: Tensor) -> Tensor:
        # The product gives the answer its batch, and a gradient in the speed: zero.
        zero = 0 * speed[:, :1]
        # Until it is prepared, it answers on the speed's grid.
        return self.mean + (zero if self.mean.shape[1:] == (1, 1) else zero[..., :1, :1])


def _take_stored_shape(
    model: MeanField, stored: Mapping[str, Tensor], prefix: str, *_: Any
) -> None:
    model.mean = model.mean.new_zeros(stored[f"{prefix}mean"].shape)


def mean_field(*, in_channels: int, out_channels: int) -> Operator:
    return MeanField(out_channels)
