"""Parts that the models share. Fields are (..., batch, width)."""

from collections import OrderedDict
from collections.abc import Callable

import torch
from torch import Tensor, nn

from wavecast.models.activations import activation_named
from wavecast.models.kernel_map import BatchNormalised, KernelMap
from wavecast.models.registry import BETA
from wavecast.models.spectral import FourierMap


def layer(update: str, G: nn.Module, sigma: nn.Module) -> nn.Module:
    """σ(G v) if `classical`, v + σ(G v) if `residual`, or the `bregman` update; for any map G."""
    if update == "bregman":
        return Bregman(sigma, G)
    return Skip(nn.Sequential(G, sigma)) if update == "residual" else nn.Sequential(G, sigma)


def kernel_layers(
    new_map: Callable[[], KernelMap],
    *,
    depth: int,
    update: str,
    initialisation: str,
    activation: str,
    beta: float,
    batch_norm: bool = False,
) -> list[nn.Module]:
    """Layers whose G is K + W. No σ follows the last G."""
    layers = []
    for index in range(depth):
        linear = new_map()
        if initialisation == "identity":
            linear.set_to(1.0 if update == "classical" else 0.0)
        is_bare = index == depth - 1 and update != "bregman"
        sigma = activation_named("identity" if is_bare else activation, beta)
        layers.append(layer(update, BatchNormalised(linear) if batch_norm else linear, sigma))
    return layers


def fourier_layer(width: int, modes: int, activation: str) -> nn.Module:
    """v ↦ σ((K + W) v)."""
    return layer("classical", FourierMap(width, modes), activation_named(activation))


def mlp(width: int, expansion: int, activation: str, beta: float = BETA) -> nn.Module:
    """Two pointwise linear maps with an activation between them."""
    parts = OrderedDict(
        expand=nn.Linear(width, expansion * width),
        activation=activation_named(activation, beta),
        contract=nn.Linear(expansion * width, width),
    )
    return nn.Sequential(parts)


class Skip(nn.Module):
    """v ↦ v + branch(v), where the branch begins with any modules named in `first`.

    In training, each sample skips the branch with probability `drop_rate`, and the others are
    scaled up to keep the mean (stochastic depth; Huang et al., 2016).
    """

    def __init__(self, branch: nn.Module, drop_rate: float = 0.0, **first: nn.Module):
        super().__init__()
        for name, module in first.items():
            self.add_module(name, module)
        self.branch = branch
        self.drop_rate = drop_rate

    def gates(self, batch: int, device: torch.device) -> Tensor | None:
        """Draw each sample's factor on the branch. None stands for all ones."""
        if not self.training or self.drop_rate == 0:
            return None
        return (torch.rand(batch, device=device) >= self.drop_rate).float() / (1 - self.drop_rate)

    def forward(self, v: Tensor) -> Tensor:
        # Under autocast, a sum in bfloat16 would lose updates.
        update = v = v.to(next(self.parameters(), v).dtype)
        for part in self.children():
            update = part(update)
        gates = self.gates(v.shape[-2], v.device)
        return v + update if gates is None else torch.addcmul(v, update, gates[:, None])


class Residual(Skip):
    """v ↦ v + branch(N v), with N a LayerNorm over the channels."""

    norm: nn.LayerNorm

    def __init__(self, width: int, branch: nn.Module, drop_rate: float = 0.0):
        super().__init__(branch, drop_rate, norm=nn.LayerNorm(width))


class Bregman(Skip):
    """v ↦ σ(σ⁻¹(v) + G v), taking and giving z = σ⁻¹(v): that is, z ↦ z + G σ(z).

    Carrying z needs no inverse, which a sharp SoftPlus loses to underflow.
    """

    sigma: nn.Module

    def __init__(self, sigma: nn.Module, G: nn.Module, drop_rate: float = 0.0):
        super().__init__(G, drop_rate, sigma=sigma)
