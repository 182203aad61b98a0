"""The five architectures of Lara Benitez et al. (2024), §2 and Table 2, as their code runs them."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models.fused import network as fused
from wavecast.models.fused.translation import Unfusable
from wavecast.models.layers import Residual, fourier_layer, mlp
from wavecast.models.operator import Operator
from wavecast.models.registry import check_grid

# The values in one hidden field of a thread's share of a piece on the CPU; see docs/models.md.
PIECE_VALUES = 1_600_000


class FourierOperator(Operator):
    """Append coordinates, lift, pad with zeros, run the blocks, crop, project.

    Maps (batch, in_channels, nz, nx) to (batch, out_channels, nz, nx).
    """

    inputs = ("speed",)

    def __init__(
        self,
        blocks: Iterable[nn.Module],
        width: int,
        modes: int,
        *,
        padding: int,
        in_channels: int,
        out_channels: int,
        linear_lift: bool = False,
    ):
        super().__init__()
        self.width, self.modes, self.padding, self.in_channels = width, modes, padding, in_channels
        features, hidden = in_channels + 2, width // 2
        self.lift = (
            nn.Linear(features, width)
            if linear_lift
            else nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, width))
        )
        self.blocks = nn.Sequential(*blocks)
        self.project = nn.Linear(width, out_channels)

    def piece_size(self, *inputs: Tensor) -> int:
        batch, _, nz, nx = inputs[0].shape
        if not inputs[0].is_cpu:
            return batch
        values = (nz + self.padding) * (nx + self.padding) * self.width
        most = max(1, PIECE_VALUES // values) * torch.get_num_threads()
        return math.ceil(batch / math.ceil(batch / most))

    def forward(self, speed: Tensor) -> Tensor:
        if speed.ndim != 4 or speed.shape[1] != self.in_channels or len(speed) == 0:
            raise ValueError(
                f"The input must have shape (batch, {self.in_channels}, nz, nx), with at least "
                f"one sample, but has shape {tuple(speed.shape)}."
            )
        check_grid(speed.shape[2:], modes=self.modes, padding=self.padding)
        return torch.cat([self._run(piece) for piece in speed.split(self.piece_size(speed))])

    def _run(self, speed: Tensor) -> Tensor:
        batch, _, nz, nx = speed.shape
        z, x = (torch.linspace(0, 1, n, dtype=speed.dtype, device=speed.device) for n in (nz, nx))
        coordinates = torch.stack(torch.meshgrid(x, z, indexing="xy")).expand(batch, -1, -1, -1)
        features = torch.cat([speed, coordinates], dim=1)
        grid = nz + self.padding, nx + self.padding
        try:
            return fused.run(self.lift, [self.blocks, self.project], features, grid, self.unfused)
        except Unfusable:
            return self.unfused(features)

    def unfused(self, features: Tensor) -> Tensor:
        """The modules themselves, on the speed and coordinates."""
        nz, nx = features.shape[2:]
        # As in the kernels, the speed is never rounded.
        with torch.autocast("cuda" if features.is_cuda else "cpu", enabled=False):
            v = self.lift(features.permute(3, 2, 0, 1))
        v = self.blocks(functional.pad(v, (0, 0, 0, 0, 0, self.padding, 0, self.padding)))
        # Cropping after the pointwise projection gives the same values, and copies fewer.
        return self.project(v)[:nx, :nz].permute(2, 3, 1, 0).to(features.dtype)


def fno(*, width: int, modes: int, depth: int, activation: str, **ends: Any) -> Operator:
    """Blocks σ((K + W) v), with no σ in the last."""
    activations = [activation] * (depth - 1) + ["identity"]
    blocks = [fourier_layer(width, modes, sigma) for sigma in activations]
    return FourierOperator(blocks, width, modes, **ends)


def fno_residual(*, width: int, modes: int, depth: int, activation: str, **ends: Any) -> Operator:
    """Blocks v + σ((K + W) N v)."""
    blocks = [Residual(width, fourier_layer(width, modes, activation)) for _ in range(depth)]
    return FourierOperator(blocks, width, modes, **ends)


def sfno(
    *,
    width: int,
    modes: int,
    depth: int,
    activation: str,
    expansion: int,
    mlp_activation: str,
    **ends: Any,
) -> Operator:
    """Blocks N(MLP(σ((K + W) v)))."""
    blocks = [
        nn.Sequential(
            fourier_layer(width, modes, activation),
            mlp(width, expansion, mlp_activation),
            nn.LayerNorm(width),
        )
        for _ in range(depth)
    ]
    return FourierOperator(blocks, width, modes, **ends)


def sfno_eps_v1(
    *,
    width: int,
    modes: int,
    depth: int,
    activation: str,
    expansion: int,
    mlp_activation: str,
    **ends: Any,
) -> Operator:
    """Blocks w = v + σ((K + W) N v), then w + MLP(N w)."""
    blocks = [
        _epsilon_block(width, modes, activation, expansion, mlp_activation) for _ in range(depth)
    ]
    return FourierOperator(blocks, width, modes, **ends)


def sfno_eps_v2(
    *,
    width: int,
    modes: int,
    depth: list[int],
    activation: str,
    expansion: int,
    mlp_activation: str,
    drop_path: float,
    **ends: Any,
) -> Operator:
    """Stages of v1's blocks, whose branches are dropped at a rate rising from 0 to `drop_path`."""
    rates = torch.linspace(0, drop_path, sum(depth), dtype=torch.float64).split(depth)
    blocks: list[nn.Module] = []
    for stage in rates:
        if blocks:
            blocks.append(nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width)))
        blocks += [
            _epsilon_block(width, modes, activation, expansion, mlp_activation, p)
            for p in stage.tolist()
        ]
    return FourierOperator(blocks, width, modes, linear_lift=True, **ends)


def _epsilon_block(
    width: int,
    modes: int,
    activation: str,
    expansion: int,
    mlp_activation: str,
    drop_rate: float = 0.0,
) -> nn.Module:
    return nn.Sequential(
        Residual(width, fourier_layer(width, modes, activation), drop_rate),
        Residual(width, mlp(width, expansion, mlp_activation), drop_rate),
    )
