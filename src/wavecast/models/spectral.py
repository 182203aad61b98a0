"""The Fourier layer's linear part, K + W, computing only the modes that K keeps.

The paper's padded side, 73, is prime, and K keeps 24 x 12 modes, so thin matrix products beat the
FFT. Fields are (nx, nz, batch, width): in that order every step is a plain real matrix product,
with no transposed copy in between.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Transforms(NamedTuple):
    """Truncated DFTs as real matrices. Each mode takes two rows: its real and imaginary parts."""

    forward_x: Tensor  # (2 modes, nx), for kx = 0 … modes - 1
    forward_z: Tensor  # (4 modes, 2 nz), for kz = 0 … modes - 1, then -modes … -1
    inverse_z: Tensor
    inverse_x: Tensor


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def transforms(
    nx: int, nz: int, modes: int, dtype: torch.dtype, device: torch.device
) -> Transforms:
    def dft(wavenumbers: Tensor, size: int) -> Tensor:
        angle = torch.outer(wavenumbers, torch.arange(size)).double() * (2 * torch.pi / size)
        return torch.stack([angle.cos(), -angle.sin()], dim=1)

    kx = torch.arange(modes)
    forward_x = dft(kx, nx).flatten(0, 1)
    real, imaginary = dft(torch.cat([kx, kx - modes]), nz).unbind(1)
    forward_z = torch.cat([real, -imaginary, imaginary, real], dim=1).view(4 * modes, 2 * nz)
    # A mode also stands for its conjugate at -kx, unless that is the mode itself.
    copies = torch.where(2 * kx % nx == 0, 1, 2).repeat_interleave(2)
    matrices = forward_x, forward_z, forward_z.T / nz, forward_x.T * copies / nx
    return Transforms(*(matrix.to(device, dtype).contiguous() for matrix in matrices))


class FourierMap(nn.Module):
    """v ↦ (K + W) v; Li et al. (2021).

    W mixes channels at each point. K mixes them for each kept Fourier mode, by the complex matrix
    `K_real + i K_imag`, indexed [kx, kz, channel in, channel out].
    """

    def __init__(self, width: int, modes: int):
        super().__init__()
        self.modes = modes
        self.W = nn.Linear(width, width)
        self.K_real = nn.Parameter(torch.rand(modes, 2 * modes, width, width) / width**2)
        self.K_imag = nn.Parameter(torch.rand(modes, 2 * modes, width, width) / width**2)

    def forward(self, v: Tensor) -> Tensor:
        nx, nz, batch, width = v.shape
        modes = self.modes
        dft = transforms(nx, nz, modes, v.dtype, v.device)
        lines = (dft.forward_x @ v.reshape(nx, -1)).view(modes, 2 * nz, -1)
        spectrum = torch.bmm(dft.forward_z.expand(modes, -1, -1), lines).view(-1, 2 * batch, width)
        real, imaginary = spectrum.chunk(2, dim=1)
        mixed = torch.baddbmm(
            spectrum @ self.K_real.flatten(0, 1),
            torch.cat([-imaginary, real], dim=1),
            self.K_imag.flatten(0, 1),
        )
        lines = torch.bmm(dft.inverse_z.expand(modes, -1, -1), mixed.view(modes, 4 * modes, -1))
        out = torch.addmm(self.W(v).view(nx, -1), dft.inverse_x, lines.view(2 * modes, -1))
        return out.view(v.shape)
