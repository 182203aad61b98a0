"""Parts that the models share. Fields are (..., batch, width)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models.registry import ACTIVATIONS
from wavecast.models.spectral import FourierMap

# On the CPU, a thread takes this many of an MLP's hidden values at a time, to keep them in cache.
TILE_VALUES = 160_000


def fourier_layer(width: int, modes: int, activation: str) -> nn.Module:
    """v ↦ σ((K + W) v)."""
    return nn.Sequential(FourierMap(width, modes), getattr(nn, ACTIVATIONS[activation])())


class MLP(nn.Module):
    """Two pointwise linear maps with GELU between them."""

    def __init__(self, width: int, expansion: int):
        super().__init__()
        self.expand = nn.Linear(width, expansion * width)
        self.contract = nn.Linear(expansion * width, width)

    def forward(self, v: Tensor) -> Tensor:
        points = v.flatten(0, -2)
        tile = TILE_VALUES * torch.get_num_threads() // self.expand.out_features
        tiles = points.split(max(tile, 1) if v.is_cpu else len(points))
        return torch.cat([self.contract(functional.gelu(self.expand(t))) for t in tiles]).view_as(v)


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

    def forward(self, v: Tensor) -> Tensor:
        update = self.branch(self.norm(v))
        if not self.training or self.drop_rate == 0:
            return v + update
        kept = torch.rand(v.shape[-2], 1, device=v.device) >= self.drop_rate
        return torch.addcmul(v, update, kept.to(v.dtype), value=1 / (1 - self.drop_rate))
