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
RESIDUAL, ALIASING, DISPERSION = 0.21, 0.014, 1.1e-4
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
    left, aliasing, dispersion = indicators(basis, medium, field, residual)
    return Estimate(RESIDUAL * left, FLOOR + ALIASING * aliasing + DISPERSION * dispersion)


@torch.no_grad()
def indicators(
    basis: Basis, medium: Medium, field: Tensor, residual: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Up to constants, the errors from the residual, from unresolved k², and from short waves."""
    density = energy(field) * basis.weights
    norm = density.sum((1, 2))
    density = density / norm[:, None, None]

    def average(values: Tensor) -> Tensor:
        return (density * values).sum((1, 2))

    k2 = average(medium.potential).abs()
    path = k2 / average(medium.absorption).abs()

    # Only modes that can travel somewhere in the medium turn a residual into an error.
    apart = (basis.eigenvalues.T - medium.mean[:, None, None]) / medium.reach[:, None, None]
    travelling = energy(transposing(*basis.to_modes, residual)) / (1 + apart.square())
    left = path * (travelling.sum((1, 2)) / norm).sqrt() / k2

    # (k h)⁴, with most weight on the slowest places that the waves reach.
    coarseness = average((medium.potential * basis.step**2).square().square()).sqrt()
    return left, path * coarseness * medium.unresolved.sqrt() / k2, path * coarseness**2
