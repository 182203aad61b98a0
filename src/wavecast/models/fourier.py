"""The five architectures of Lara Benitez et al. (2024), §2 and Table 2, as their code runs them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from wavecast.models.activations import activation_named
from wavecast.models.layers import Bregman, Residual, fourier_layer, kernel_layers, layer, mlp
from wavecast.models.lifted import LiftedOperator
from wavecast.models.operator import Operator
from wavecast.models.registry import BETA, check_grid
from wavecast.models.spectral import FourierMap


class FourierOperator(LiftedOperator):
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
        super().__init__(width, in_channels, dimensions=2, margins=(0, padding))
        self.modes, self.padding = modes, padding
        features, hidden = in_channels + 2, width // 2
        self.lift = (
            nn.Linear(features, width)
            if linear_lift
            else nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, width))
        )
        self.blocks = nn.Sequential(*blocks)
        self.project = nn.Linear(width, out_channels)

    def check_grid(self, shape: Sequence[int]) -> None:
        check_grid(shape, modes=self.modes, padding=self.padding)

    def features(self, given: Tensor) -> Tensor:
        batch, _, nz, nx = given.shape
        z, x = (torch.linspace(0, 1, n, dtype=given.dtype, device=given.device) for n in (nz, nx))
        coordinates = torch.stack(torch.meshgrid(x, z, indexing="xy")).expand(batch, -1, -1, -1)
        return torch.cat([given, coordinates], dim=1)


def fno(
    *, width: int, modes: int, padding: int, in_channels: int, out_channels: int, **layers: Any
) -> Operator:
    """Blocks σ((K + W) v), with no σ in the last; or Bregman blocks of K + W."""
    blocks = kernel_layers(partial(FourierMap, width, modes), **layers)
    return FourierOperator(
        blocks, width, modes, padding=padding, in_channels=in_channels, out_channels=out_channels
    )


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
    update: str = "residual",
    initialisation: str = "random",
    beta: float = BETA,
    **ends: Any,
) -> Operator:
    """Stages of v1's blocks, whose branches are dropped at a rate rising from 0 to `drop_path`."""
    rates = torch.linspace(0, drop_path, sum(depth), dtype=torch.float64).split(depth)
    blocks: list[nn.Module] = []
    for stage in rates:
        if blocks:
            blocks.append(nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width)))
        parts = width, modes, activation, expansion, mlp_activation
        blocks += [_epsilon_block(*parts, p, update, initialisation, beta) for p in stage.tolist()]
    return FourierOperator(blocks, width, modes, linear_lift=True, **ends)


def _epsilon_block(
    width: int,
    modes: int,
    activation: str,
    expansion: int,
    mlp_activation: str,
    drop_rate: float = 0.0,
    update: str = "residual",
    initialisation: str = "random",
    beta: float = BETA,
) -> nn.Module:
    linear, pointwise = FourierMap(width, modes), mlp(width, expansion, mlp_activation, beta)
    if initialisation == "identity":
        linear.set_to(0.0)
        for weight in pointwise.get_submodule("contract").parameters():
            nn.init.zeros_(weight)
    sigma = partial(activation_named, activation, beta)
    if update == "bregman":
        maps = (nn.Sequential(nn.LayerNorm(width), part) for part in (linear, pointwise))
        return nn.Sequential(*(Bregman(sigma(), G, drop_rate) for G in maps))
    branches = layer("classical", linear, sigma()), pointwise
    return nn.Sequential(*(Residual(width, branch, drop_rate) for branch in branches))
