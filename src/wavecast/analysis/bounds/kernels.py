"""Norms of a Fourier layer's linear part, exactly, from the matrix that multiplies each mode."""

from typing import NamedTuple

import torch
from torch import Tensor

from wavecast.models.spectral import FourierMap


class Symbol(NamedTuple):
    """K on a periodic grid. Mode -k has the conjugate of mode k's matrix, and others have zero."""

    wavenumbers: Tensor  # (mode, 2): signed kx and kz
    matrices: Tensor  # (mode, channel in, channel out)


class KernelConstants(NamedTuple):
    """Of the kernel k(x, y) = Σ matrix · exp(2πi wavenumber · (x - y)) on the unit square."""

    hilbert_schmidt: float  # ‖K‖_{L², F}, exactly
    height: float  # at least every |k_ij|
    slope: float  # at least every k_ij's Lipschitz constant, in the maximum norm of (x, y)


def symbol(layer: FourierMap, grid: tuple[int, int]) -> Symbol:
    """What K does on the padded (nz, nx) grid, which is not quite what its weights say.

    The inverse transform drops the imaginary part. Where kx is its own mirror image, that
    averages the weight at kz with the conjugate of the weight at -kz.
    """
    nz, nx = grid
    sides, kx = torch.tensor([nx, nz]), torch.arange(layer.modes)
    kept = torch.cartesian_prod(kx, torch.cat([kx, kx - layer.modes]))
    weights = torch.complex(as_double(layer.K_real), as_double(layer.K_imag)).flatten(0, 1)
    weights[2 * kept[:, 0] % nx == 0] /= 2
    both = (torch.cat([kept, -kept]) + sides // 2) % sides - sides // 2
    wavenumbers, place = both.unique(dim=0, return_inverse=True)
    matrices = weights.new_zeros(len(wavenumbers), *weights.shape[1:])
    return Symbol(wavenumbers, matrices.index_add_(0, place, torch.cat([weights, weights.conj()])))


def operator_norm(layer: FourierMap, grid: tuple[int, int]) -> float:
    """‖K + W‖ on L²: the largest norm of any mode's matrix."""
    wavenumbers, matrices = symbol(layer, grid)
    pointwise = as_double(layer.W.weight).T
    # A conjugate has the same norm, so half of the modes suffice.
    largest = matrix_norm(matrices[wavenumbers[:, 0] <= 0] + pointwise)
    keeps_every_mode = len(matrices) == grid[0] * grid[1]
    return largest if keeps_every_mode else max(largest, matrix_norm(pointwise))


def kernel_constants(layer: FourierMap, grid: tuple[int, int]) -> KernelConstants:
    wavenumbers, matrices = symbol(layer, grid)
    sizes = matrices.abs().flatten(1)
    slopes = 4 * torch.pi * wavenumbers.abs().sum(1).double() @ sizes
    return KernelConstants(sizes.norm().item(), sizes.sum(0).max().item(), slopes.max().item())


def matrix_norm(matrices: Tensor) -> float:
    """The largest singular value of a matrix, or of any in a stack."""
    return torch.linalg.eigvalsh(matrices.mH @ matrices).max().sqrt().item()


def as_double(weight: Tensor) -> Tensor:
    return weight.detach().cpu().double()
