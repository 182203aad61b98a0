"""How wrong a field is, judged without the true one. All errors are relative, in L².

A wave that is wrong by ε in each radian of its path ends up wrong by ε times the path. The path
is measured from the field, as stored energy over outflow, so a resonance lengthens it.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wavecast.models.born.basis import Basis, transposing
from wavecast.models.born.medium import Medium

# Fitted to the training family by benchmarks/born_calibration.py.
RESIDUAL, ALIASING = 0.22, 0.01
# The basis's own phase error in a radian, over (k h)¹², as a uniform medium shows it.
DISPERSION = 1e-6
# Float32, and the quadrature of k².
FLOOR = 1e-3


class Estimate(NamedTuple):
    stages: Tensor  # what more stages would remove
    grid: Tensor  # what only more nodes would

    def total(self) -> Tensor:
        return torch.hypot(self.stages, self.grid).nan_to_num(torch.inf, torch.inf)


def energy(field: Tensor) -> Tensor:
    """|field|², without the square root that `abs` takes."""
    return torch.addcmul(field.real.square(), field.imag, field.imag)


def estimate_error(basis: Basis, medium: Medium, field: Tensor, residual: Tensor) -> Estimate:
    left, aliasing, known = indicators(basis, medium, field, residual)
    return Estimate(RESIDUAL * left, ALIASING * aliasing + known)


@torch.no_grad()
def indicators(
    basis: Basis, medium: Medium, field: Tensor, residual: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The errors from the residual and from aliasing, each up to a constant; then the rest."""
    density = energy(field) * basis.weights
    norm = density.sum((1, 2))
    density = density / norm[:, None, None]

    def average(values: Tensor) -> Tensor:
        return (density * values).sum((1, 2))

    k2 = average(medium.potential).abs()
    # A source on an absorbing side loses much at once, yet the rest still crosses the domain.
    crossing = (k2 * basis.extent[0] * basis.extent[1]).sqrt() / 2
    path = torch.maximum(k2 / average(medium.absorption).abs(), crossing)

    # Only modes that can travel somewhere in the medium turn a residual into an error.
    apart = (basis.eigenvalues.T - medium.mean[:, None, None]) / medium.reach[:, None, None]
    travelling = energy(transposing(*basis.to_modes, residual)) / (1 + apart.square())
    left = path * (travelling.sum((1, 2)) / norm).sqrt() / k2

    # (k h)⁴, with most weight on the slowest places that the waves reach.
    coarseness = average((medium.potential * basis.step**2).square().square()).sqrt()
    aliasing = path * coarseness**1.5 * medium.unresolved.sqrt() / k2
    # Detail finer than the grid scatters twice, and so adds up to its variance × (h / π)² to k².
    phase = medium.unresolved * (basis.step / torch.pi) ** 2 / (2 * k2) + DISPERSION * coarseness**3
    # The near field takes k² as constant over the modes that the grid lacks.
    near = medium.at_source * (basis.step / torch.pi) ** 2 / 2
    return left, aliasing, torch.hypot(FLOOR + path * phase, near)
