"""The Fourier layer's linear part, K + W, computing only the modes that K keeps.

The paper's padded side, 73, is prime, and K keeps 24 x 12 modes, so thin matrix products beat the
FFT. Fields are (nx, nz, batch, width), or (nx, batch, width) on a line: in that order every step is
a plain real matrix product, with no transposed copy in between.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from wavecast.models.kernel_map import KernelMap


class Transforms(NamedTuple):
    """Truncated DFTs as real matrices. Each mode takes two rows: its real and imaginary parts."""

    forward_x: Tensor  # (2 modes_x, nx), for kx = 0 … modes_x - 1
    forward_z: Tensor  # (2 modes_z, 2 nz), for kz = 0, 1, …, then the negative half, … -1
    inverse_z: Tensor
    inverse_x: Tensor


def _dft(wavenumbers: Tensor, size: int) -> Tensor:
    angle = torch.outer(wavenumbers, torch.arange(size)).double() * (2 * torch.pi / size)
    return torch.stack([angle.cos(), -angle.sin()], dim=1)


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def line_transforms(
    size: int, modes: int, dtype: torch.dtype, device: torch.device
) -> tuple[Tensor, Tensor]:
    """From real values to their first `modes` modes, and back."""
    k = torch.arange(modes)
    forward = _dft(k, size).flatten(0, 1)
    # A mode also stands for its conjugate at -k, unless that is the mode itself.
    copies = torch.where(2 * k % size == 0, 1, 2).repeat_interleave(2)
    return forward.to(device, dtype), (forward.T * copies / size).to(device, dtype).contiguous()


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def transforms(
    nx: int, nz: int, modes_x: int, modes_z: int, dtype: torch.dtype, device: torch.device
) -> Transforms:
    forward_x, inverse_x = line_transforms(nx, modes_x, dtype, device)
    kz = (torch.arange(modes_z) + modes_z // 2) % modes_z - modes_z // 2
    real, imaginary = _dft(kz, nz).unbind(1)
    forward = torch.cat([real, -imaginary, imaginary, real], dim=1).view(2 * modes_z, 2 * nz)
    forward_z, inverse_z = (m.to(device, dtype).contiguous() for m in (forward, forward.T / nz))
    return Transforms(forward_x, forward_z, inverse_z, inverse_x)


def _mixed(spectrum: Tensor, K_real: Tensor, K_imag: Tensor) -> Tensor:
    """`spectrum` is (mode, real then imaginary parts, channel)."""
    real, imaginary = spectrum.chunk(2, dim=1)
    turned = torch.cat([-imaginary, real], dim=1)
    return torch.baddbmm(spectrum @ K_real.flatten(0, -3), turned, K_imag.flatten(0, -3))


def plus_line_kernel(local: Tensor, v: Tensor, K_real: Tensor, K_imag: Tensor) -> Tensor:
    """local + K v along the first axis alone. K is indexed [k, channel in, channel out]."""
    size, modes = len(v), len(K_real)
    forward, inverse = line_transforms(size, modes, v.dtype, v.device)
    mixed = _mixed((forward @ v.reshape(size, -1)).view(modes, -1, v.shape[-1]), K_real, K_imag)
    return torch.addmm(local.reshape(size, -1), inverse, mixed.view(2 * modes, -1)).view(v.shape)


class FourierMap(KernelMap):
    """v ↦ (K + W) v; Li et al. (2021).

    W mixes channels at each point. K mixes them for each kept Fourier mode, by the complex matrix
    `K_real + i K_imag`, indexed [kx, kz, channel in, channel out], with no kz on a line.

    Args:
        modes: How many kx are kept.
        modes_z: How many kz are kept, of both signs: by default 2 × `modes`, and 0 on a line.
    """

    def __init__(self, width: int, modes: int, modes_z: int | None = None):
        super().__init__(width)
        self.modes = modes
        kept = (modes,) if modes_z == 0 else (modes, modes_z or 2 * modes)
        self.K_real = nn.Parameter(torch.rand(*kept, width, width) / width**2)
        self.K_imag = nn.Parameter(torch.rand(*kept, width, width) / width**2)

    def plus_kernel(self, local: Tensor, v: Tensor) -> Tensor:
        if self.K_real.ndim == 3:
            return plus_line_kernel(local, v, self.K_real, self.K_imag)
        nx, nz, batch, width = v.shape
        modes, modes_z = self.K_real.shape[:2]
        dft = transforms(nx, nz, modes, modes_z, v.dtype, v.device)
        lines = (dft.forward_x @ v.reshape(nx, -1)).view(modes, 2 * nz, -1)
        spectrum = torch.bmm(dft.forward_z.expand(modes, -1, -1), lines).view(-1, 2 * batch, width)
        mixed = _mixed(spectrum, self.K_real, self.K_imag)
        lines = torch.bmm(dft.inverse_z.expand(modes, -1, -1), mixed.view(modes, 2 * modes_z, -1))
        out = torch.addmm(local.reshape(nx, -1), dft.inverse_x, lines.view(2 * modes, -1))
        return out.view(v.shape)
