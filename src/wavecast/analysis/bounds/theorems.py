"""The paper's formulas as printed, in base-10 logarithms because their values overflow.

They bound the paper's classes (26) and (27). The trained networks are in neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, log, log10, sqrt

import numpy as np

# The doubling dimension of D × D, and its diameter: the unit square, in the maximum norm.
DIMENSION, DIAMETER = 4, 1
RATE = 1 / (DIMENSION + 1)
# L_ℓ of the loss ‖prediction - truth‖, in both arguments together. In one alone, ρ is 1.
LOSS_SLOPE = sqrt(2)


@dataclass(frozen=True, kw_only=True)
class Constants:
    """A network of class (26) if it has neither skip nor MLP, and else of class (27), M = 1."""

    has_skip: bool  # Z
    has_mlp: bool
    survival: Sequence[float]  # P(X = 1) in training, for each of the L + 1 blocks
    c_w: float  # the pointwise matrices' operator norm
    c_k: float  # the kernels' Hilbert-Schmidt norm
    c_sigma: float  # the activations' Lipschitz constant
    c_d: int  # the most channels
    c_alpha: float  # the kernels' height
    c_beta: float  # the kernels' Lipschitz constant

    @property
    def is_standard(self) -> bool:
        return not (self.has_skip or self.has_mlp)

    @property
    def blocks(self) -> int:
        return len(self.survival)

    def surviving(self, survival: Sequence[float]) -> "Constants":
        """The same constants at another depth, or with another schedule of stochastic depth."""
        return replace(self, survival=survival)

    def undropped(self) -> "Constants":
        return self.surviving([1.0] * self.blocks)


def log10_lemma_7_5(c: Constants) -> float:
    """The Lipschitz bound, as its mean over the blocks that survive."""
    if c.is_standard:
        return c.blocks * log10_of(c.c_w + c.c_k) + (c.blocks - 1) * log10(c.c_sigma)
    return sum(map(log10_of, _mean_gains(c)))


def log10_depth_factor(c: Constants) -> float:
    """What multiplies γ n^(-1/5) in Theorem 8.4 or 8.5, as its mean over the blocks that survive.

    The leading power of L takes L as at least 1: as printed, one block would have no complexity.
    """
    last, gain = c.blocks - 1, (c.c_w + c.c_k) * c.c_sigma
    if c.is_standard:
        return (1 + RATE) * log10(max(last, 1)) + log10_of(gain) * last
    skip, mlp, kernel = _branches(c)
    # A surviving block's term of the sum in (37), times its own factor of the product.
    share = mlp * (skip + kernel) + (skip + mlp)
    terms = sum(p * share / mean for p, mean in zip(c.survival, _mean_gains(c), strict=True))
    return RATE * log10(max(last, 1)) + log10_of(terms) + log10_lemma_7_5(c)


def log10_gamma(c: Constants, c_a: float) -> float:
    """(C.16) or (C.27), for inputs of norm at most `c_a`."""
    half = (DIMENSION - 1) / 2
    dudley = 4 * (half ** (2 * RATE) + half ** (-2 * half * RATE)) * (6 / half) ** (2 * RATE)
    factor, size = (8, c.c_d**2) if c.is_standard else (16, c.c_d**4)
    reach = max(2 * c.c_w, factor * c.c_alpha * max(c.c_beta * DIAMETER, 2))
    return log10_of(dudley * reach * size ** (1 + RATE) * c_a)


def log10_corollary(
    c: Constants, *, risk: float, samples: int, c_a: float, r_u: float, delta: float
) -> float:
    """The right side of Corollary 8.6 or 8.7, which fails with probability at most `delta`."""
    complexity = log10(2) + log10_gamma(c, c_a) + log10_depth_factor(c) - RATE * log10(samples)
    largest_loss = log10_sum(log10_lemma_7_5(c) + log10_of(c_a), log10_of(r_u))
    deviation = largest_loss + log10(2 * log(2 / delta) / samples) / 2
    return log10_sum(log10_of(risk), complexity, deviation)


def sampling_term(weak_deviation: float, samples: int, delta: float) -> float:
    """Theorem 7.6's Σ √(-2 log δ) / √N."""
    return weak_deviation * sqrt(-2 * log(delta) / samples)


def log10_theorem_7_6(
    log10_lipschitz: float, *, risk: float, distance: float, sampling: float
) -> float:
    """The least that its bound on the risk can be: with L* at most 1, and C_μ zero."""
    return log10(LOSS_SLOPE) + max(log10_lipschitz, 0) + log10_of(risk + distance + sampling)


def linear_survival(blocks: int, last: float) -> list[float]:
    """The schedule that the networks train with."""
    return np.linspace(1, last, blocks).tolist()


def summable_survival(blocks: int) -> list[float]:
    """Lemma D.1's schedule, with x = 1, 1/4, 1/9, …"""
    return [place**-2 / max(blocks - 1, 1) ** RATE for place in range(1, blocks + 1)]


def log10_of(value: float) -> float:
    return log10(value) if value else -inf


def log10_sum(*logarithms: float) -> float:
    return float(np.logaddexp.reduce(np.multiply(logarithms, log(10))) / log(10))


def _branches(c: Constants) -> tuple[float, float, float]:
    """Z, and the constants of the MLP and of σ K. Having no MLP is having one of zero weights."""
    return float(c.has_skip), c.has_mlp * c.c_w**2 * c.c_sigma, c.c_k * c.c_sigma


def _mean_gains(c: Constants) -> list[float]:
    skip, mlp, kernel = _branches(c)
    return [(1 - p) * skip + p * (skip + mlp) * (skip + kernel) for p in c.survival]
