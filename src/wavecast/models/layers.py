"""Parts that the models share. Fields are (..., batch, width)."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models.registry import ACTIVATIONS
from wavecast.models.spectral import FourierMap


def fourier_layer(width: int, modes: int, activation: str) -> nn.Module:
    """v ↦ σ((K + W) v)."""
    return nn.Sequential(FourierMap(width, modes), getattr(nn, ACTIVATIONS[activation])())


def mlp(width: int, expansion: int, activation: str) -> nn.Module:
    """Two pointwise linear maps with an activation between them."""
    if activation == "gelu":
        return MLP(width, expansion)
    parts = OrderedDict(
        expand=nn.Linear(width, expansion * width),
        activation=getattr(nn, ACTIVATIONS[activation])(),
        contract=nn.Linear(expansion * width, width),
    )
    return nn.Sequential(parts)


class MLP(nn.Module):
    """Two pointwise linear maps with GELU between them."""

    def __init__(self, width: int, expansion: int):
        super().__init__()
        self.expand = nn.Linear(width, expansion * width)
        self.contract = nn.Linear(expansion * width, width)

    def forward(self, v: Tensor) -> Tensor:
        return self.contract(functional.gelu(self.expand(v)))


class Residual(nn.Module):
    """v ↦ v + branch(N v), with N a LayerNorm over the channels.

    In training, each sample skips the branch with probability `drop_rate`, and the others are
    scaled up to keep the mean (stochastic depth; Huang et al., 2016).
    """

    def __init__(self, width: int, branch: nn.Module, drop_rate: float = 0.0):
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.branch = branch
        self.drop_rate = drop_rate

    def gates(self, batch: int, device: torch.device) -> Tensor | None:
        """Draw each sample's factor on the branch. None stands for all ones."""
        if not self.training or self.drop_rate == 0:
            return None
        return (torch.rand(batch, device=device) >= self.drop_rate).float() / (1 - self.drop_rate)

    def forward(self, v: Tensor) -> Tensor:
        v = v.to(self.norm.weight.dtype)  # Under autocast, a sum in bfloat16 would lose updates.
        update, gates = self.branch(self.norm(v)), self.gates(v.shape[-2], v.device)
        return v + update if gates is None else torch.addcmul(v, update, gates[:, None])
