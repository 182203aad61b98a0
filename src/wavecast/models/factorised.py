"""The factorised Fourier operator of Tran et al. (2023), as the Bregman paper's code runs it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm

from wavecast.models.activations import activation_named
from wavecast.models.field_operator import FieldOperator
from wavecast.models.layers import Skip, layer
from wavecast.models.operator import Operator
from wavecast.models.spectral import plus_line_kernel


class FactorisedKernel(nn.Module):
    """A sum of one-dimensional Fourier kernels, indexed [x or z, k, channel in, channel out]."""

    def __init__(self, width: int, modes: int, dimensions: int):
        super().__init__()
        # Xavier's rule with gain 0.1, for the original's shape: (width, width, modes, 2).
        parts = 0.1 * (2 * width * modes) ** -0.5 * torch.randn(2, dimensions, modes, width, width)
        self.K_real, self.K_imag = (nn.Parameter(part.clone()) for part in parts)

    def forward(self, v: Tensor) -> Tensor:
        total = v.new_zeros(()).expand_as(v)
        for axis in reversed(range(len(self.K_real))):
            fields = total.transpose(0, axis), v.transpose(0, axis)
            total = plus_line_kernel(*fields, self.K_real[axis], self.K_imag[axis])
            total = total.transpose(0, axis)
        return total


class Borrowed(nn.Module):
    """Runs a module that another layer owns, so that its weights are stored once."""

    def __init__(self, module: nn.Module):
        super().__init__()
        self.lent = (module,)

    def forward(self, v: Tensor) -> Tensor:
        return self.lent[0](v)


def _normed(inputs: int, outputs: int) -> Any:
    return weight_norm(nn.Linear(inputs, outputs))


def ffno(
    *,
    width: int,
    modes: int,
    depth: int,
    expansion: int,
    update: str,
    initialisation: str,
    activation: str,
    beta: float,
    **frame: Any,
) -> Operator:
    """Blocks v + FF(K v) that share one K, the last without its v; or Bregman blocks of FF ∘ K."""
    kernel = FactorisedKernel(width, modes, frame["dimensions"])
    blocks: list[nn.Module] = []
    for index in range(depth):
        expand, contract = _normed(width, expansion * width), _normed(expansion * width, width)
        if initialisation == "identity":
            # The weight's length alone, since a direction of zero cannot be normalised.
            nn.init.zeros_(contract.parametrizations.weight.original0)
            nn.init.zeros_(contract.bias)
        own, sigma = Borrowed(kernel) if index else kernel, activation_named(activation, beta)
        if update == "bregman":
            blocks.append(layer(update, nn.Sequential(own, expand, nn.ReLU(), contract), sigma))
        else:
            G = nn.Sequential(own, expand, sigma, contract)
            blocks.append(Skip(G) if index < depth - 1 else G)
    return FieldOperator(
        blocks,
        width=width,
        least_points=2 * (modes - 1),
        kept_fields=2 * expansion + 4,
        between=("identity", "identity"),
        linear=_normed,
        **frame,
    )


bffno = ffno
