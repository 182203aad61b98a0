"""A layer's linear part, whatever its kernel. Fields are (..., batch, width)."""

import torch
from torch import Tensor, nn


class KernelMap(nn.Module):
    """v ↦ (K + W) v, where W mixes channels at each point and a subclass supplies K."""

    def __init__(self, width: int):
        super().__init__()
        self.W = nn.Linear(width, width)

    def plus_kernel(self, local: Tensor, v: Tensor) -> Tensor:
        """local + K v, which one matrix product can give."""
        raise NotImplementedError

    def forward(self, v: Tensor) -> Tensor:
        return self.plus_kernel(self.W(v), v)

    @torch.no_grad()
    def set_to(self, gain: float) -> None:
        """Make the map v ↦ gain · v."""
        for weight in self.parameters():
            weight.zero_()
        self.W.weight.fill_diagonal_(gain)


class BatchNormalised(nn.Module):
    """v ↦ W v + BN(K v). The norm would cancel the map's bias, so its own shift replaces that."""

    def __init__(self, linear: KernelMap):
        super().__init__()
        linear.W.register_parameter("bias", None)
        self.linear = linear
        self.norm = nn.BatchNorm1d(linear.W.out_features)

    def forward(self, v: Tensor) -> Tensor:
        spread = self.linear.plus_kernel(v.new_zeros(()).expand_as(v), v)
        return self.linear.W(v) + self.norm(spread.flatten(0, -2)).view(v.shape)
