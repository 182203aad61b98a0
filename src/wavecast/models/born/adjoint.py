"""The gradient of a field that solves the grid's equation, by one more run of the stages.

L - V is symmetric, up to the mass matrix, so its adjoint is solved as it is. Nothing of the
forward stages is kept, and both runs use the compiled kernel.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from wavecast.models.born.basis import Basis
from wavecast.models.born.medium import Medium
from wavecast.models.born.refinement import refined, run_stages
from wavecast.models.born.stages import residual_of


def with_gradient(
    basis: Basis,
    medium: Medium,
    loads: Tensor,
    field: Tensor,
    table: Callable[[Medium], Tensor],
    tolerance: float,
) -> Tensor:
    """The same field, whose change is now (L - V)⁻¹ of the change in its residual."""
    if not medium.potential.requires_grad:
        return field
    fixed = Medium(*(part.detach() for part in medium))

    def solve(cases: Tensor, right: Tensor) -> Tensor:
        own = fixed.take(cases)
        start = run_stages(basis, own, table(own), right)
        return refined(basis, own, right, start, lambda error: error.stages > tolerance)[0]

    return _Inverse.apply(residual_of(basis, medium, loads, field), field, basis.weights, solve)


class _Inverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, residual: Tensor, field: Tensor, weights: Tensor, solve: Any) -> Tensor:
        ctx.weights, ctx.solve = weights, solve
        return field.clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        # The estimates square their fields, so those must be near 1, and not all zero.
        sizes = gradient.abs().amax((1, 2), keepdim=True)
        cases = sizes.flatten().nonzero()[:, 0]
        result, sizes = torch.zeros_like(gradient), sizes[cases]
        with torch.autocast(gradient.device.type, enabled=False):
            field = ctx.solve(cases, gradient[cases].conj_physical() / sizes / ctx.weights)
        result[cases] = field.conj_physical() * ctx.weights * sizes
        return result, None, None, None
