"""Activations, and for the invertible ones the convex potentials that they come from.

Each σ of Table 1 in *A Bregman proximal viewpoint on neural operators* solves
σ(s) = argmin_t ψ(t) − s t, so σ⁻¹ = ψ′.
"""

from math import factorial, log, pi

import torch
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models.registry import BETA

# B₂, B₄, … B₁₄, which sum the dilogarithm's series to double precision.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)


class Invertible(nn.Module):
    """A rising σ. `inverse` and `potential` are defined on its range."""

    def inverse(self, t: Tensor) -> Tensor:
        raise NotImplementedError

    def potential(self, t: Tensor) -> Tensor:
        """ψ, whose derivative is σ⁻¹."""
        raise NotImplementedError

    def conjugate(self, s: Tensor) -> Tensor:
        """ψ*, whose derivative is σ."""
        t = self(s)
        return s * t - self.potential(t)


class ISRU(Invertible):
    def forward(self, s: Tensor) -> Tensor:
        return s / torch.hypot(s, s.new_ones(()))

    def inverse(self, t: Tensor) -> Tensor:
        return t / (1 - t**2).sqrt()

    def potential(self, t: Tensor) -> Tensor:
        return -(1 - t**2).sqrt()


class Sigmoid(Invertible):
    def forward(self, s: Tensor) -> Tensor:
        return s.sigmoid()

    def inverse(self, t: Tensor) -> Tensor:
        return t.logit()

    def potential(self, t: Tensor) -> Tensor:
        return t.xlogy(t) + (1 - t).xlogy(1 - t)


class Tanh(Invertible):
    def forward(self, s: Tensor) -> Tensor:
        return s.tanh()

    def inverse(self, t: Tensor) -> Tensor:
        return t.atanh()

    def potential(self, t: Tensor) -> Tensor:
        """t artanh t + ½ ln(1 − t²). The paper's table omits the ½."""
        return ((1 + t).xlogy(1 + t) + (1 - t).xlogy(1 - t)) / 2


class Sine(Invertible):
    """Constant beyond ±π/2, as is the minimiser that defines it."""

    def forward(self, s: Tensor) -> Tensor:
        return s.clamp(-pi / 2, pi / 2).sin()

    def inverse(self, t: Tensor) -> Tensor:
        return t.asin()

    def potential(self, t: Tensor) -> Tensor:
        return t * t.asin() + (1 - t**2).sqrt()


class SoftPlus(Invertible):
    """ln(1 + exp(β s)) / β, which tends to ReLU as β grows."""

    def __init__(self, beta: float = BETA):
        super().__init__()
        self.beta = beta

    def forward(self, s: Tensor) -> Tensor:
        # torch's own threshold, 20, would leave a step that double precision sees.
        return functional.softplus(s, self.beta, threshold=40)

    def inverse(self, t: Tensor) -> Tensor:
        return t + (-torch.expm1(-self.beta * t)).log() / self.beta

    def potential(self, t: Tensor) -> Tensor:
        """t² / 2 + Li₂(exp(−β t)) / β²."""
        u = self.beta * t
        near, far = u.clamp(max=log(2)), u.clamp(min=log(2))
        reflected = pi**2 / 6 + near.xlogy(-torch.expm1(-near)) - _dilogarithm(near)
        direct = _dilogarithm(-torch.log1p(-torch.exp(-far)))
        return t**2 / 2 + torch.where(u < log(2), reflected, direct) / self.beta**2


class SquarePlus(Invertible):
    """(s + √(s² + 1)) / 2, which is what the paper's code runs as its Bregman "ReLU"."""

    def forward(self, s: Tensor) -> Tensor:
        return (s + torch.hypot(s, s.new_ones(()))) / 2

    def inverse(self, t: Tensor) -> Tensor:
        return t - 1 / (4 * t)

    def potential(self, t: Tensor) -> Tensor:
        return t**2 / 2 - t.log() / 4


def _dilogarithm(y: Tensor) -> Tensor:
    """Li₂(1 − exp(−y)), for 0 ≤ y ≤ ln 2."""
    terms = (b * y ** (2 * n + 1) / factorial(2 * n + 1) for n, b in enumerate(_BERNOULLI, 1))
    return sum(terms, y - y**2 / 4)


_CLASSES: dict[str, type[nn.Module]] = {
    "gelu": nn.GELU,
    "relu": nn.ReLU,
    "leaky_relu": nn.LeakyReLU,
    "identity": nn.Identity,
    "mish": nn.Mish,
    "isru": ISRU,
    "sigmoid": Sigmoid,
    "tanh": Tanh,
    "sin": Sine,
    "squareplus": SquarePlus,
}


def activation_named(name: str, beta: float = BETA) -> nn.Module:
    """Only `softplus` reads `beta`."""
    return SoftPlus(beta) if name == "softplus" else _CLASSES[name]()
