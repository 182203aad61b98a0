"""ω_t + u·∇ω = ν Δω + f on one grid of the unit torus, with u = (s_y, −s_x) and −Δs = ω.

Pseudo-spectral with 2/3 dealiasing. Viscosity is integrated exactly and the rest by fourth-order
Runge–Kutta, with each sample's steps set by its own speed. Arrays are [x, y], at i / n.

A spectrum holds Fourier coefficients, with every kx in the FFT's order and ky from 0 upwards.
"""

from math import ceil, pi

import torch
from torch import Tensor, fft

COURANT = 2.6  # the scheme is stable up to 2√2
# Beyond this fraction of the highest wavenumber, a mode counts as one of the finest.
TAIL = 0.8


class Torus:
    """The modes that products on cells² nodes leave free of aliases: |kx|, |ky| ≤ `highest`."""

    def __init__(self, cells: int, dtype: torch.dtype, device: torch.device) -> None:
        self.cells, self.highest = cells, (cells - 1) // 3
        self.dtype, self.device = dtype, device
        mx = fft.fftfreq(cells, 1 / cells, dtype=torch.float64, device=device).round()[:, None]
        my = torch.arange(self.highest + 1, dtype=torch.float64, device=device)
        kept = mx.abs() <= self.highest
        kx, ky = torch.broadcast_tensors(2 * pi * mx * kept, 2 * pi * my * kept)
        squared = kx**2 + ky**2
        to_stream = torch.where(squared > 0, 1 / squared, 0)
        self.squared = squared.to(dtype)
        self.to_velocity = (1j * torch.stack([ky, -kx]) * to_stream).to(dtype.to_complex())
        # −u·∇ω = ∂x∂y (u² − v²) + (∂y² − ∂x²) uv needs four transforms, not five (Basdevant).
        self.from_products = torch.stack([-kx * ky, kx**2 - ky**2]).to(dtype.to_complex())
        self.multiplicity = torch.where(my > 0, 2, 1)  # the modes with ky < 0 are not held
        self.in_tail = torch.maximum(mx.abs(), my) > TAIL * self.highest

    def fitted(self, spectrum: Tensor) -> Tensor:
        """A spectrum of any size, cut or padded to this grid's."""
        highest = min(self.highest, spectrum.shape[-1] - 1, (spectrum.shape[-2] - 1) // 2)
        modes = _resized(spectrum, highest, self.cells, self.highest + 1)
        return modes.to(self.device, self.dtype.to_complex())

    def values(self, spectrum: Tensor, points: int) -> Tensor:
        """The Fourier series, summed at points² nodes."""
        stride = ceil((2 * self.highest + 1) / points)
        side = stride * points
        modes = _resized(spectrum, self.highest, side, side // 2 + 1)
        return fft.irfft2(modes, (side, side), norm="forward")[..., ::stride, ::stride].contiguous()

    def tail_share(self, w: Tensor) -> Tensor:
        """Each sample's L² norm in the finest modes, over its whole norm."""
        power = w.abs().square() * self.multiplicity
        whole = power.sum((1, 2)).clamp(min=torch.finfo(self.dtype).tiny)
        return ((power * self.in_tail).sum((1, 2)) / whole).sqrt()

    def advance(
        self, w: Tensor, forcing: Tensor, duration: float, viscosity: float, longest_step: float
    ) -> Tensor:
        """A batch of spectra, `duration` later. One that blows up comes back as NaN."""
        remaining = torch.full((len(w), 1, 1), duration, dtype=torch.float64, device=w.device)
        while (remaining > 0).any():
            w, dt = self._step(w, forcing, viscosity, remaining, longest_step)
            remaining = remaining - dt
        return w

    def _step(
        self, w: Tensor, forcing: Tensor, viscosity: float, remaining: Tensor, longest: float
    ) -> tuple[Tensor, Tensor]:
        """Lawson's Runge–Kutta step. A sample with no time remaining takes a step of zero."""
        velocity = self._velocity(w)
        speed = torch.add(*velocity.abs().unbind(1)).amax((1, 2), keepdim=True)
        rate = (speed * (2 * pi * self.highest / COURANT)).clamp(min=1 / longest)
        dt = remaining / (remaining * rate).ceil().clamp(min=1)
        h = dt.to(self.dtype)
        decay = torch.exp(-0.5 * viscosity * h * self.squared).to(w.dtype)
        h = h.to(w.dtype)
        first = decay * self._tendency(velocity, forcing)
        w = decay * w
        second = self._tendency(self._velocity(w.addcmul(h / 2, first)), forcing)
        third = self._tendency(self._velocity(w.addcmul(h / 2, second)), forcing)
        fourth = self._tendency(self._velocity(decay * w.addcmul(h, third)), forcing)
        w = decay * w.addcmul(h / 6, first.add_(second.add_(third), alpha=2))
        return w.addcmul_(h / 6, fourth), dt

    def _velocity(self, w: Tensor) -> Tensor:
        columns = fft.ifft(w[:, None] * self.to_velocity, dim=-2, norm="forward")
        return fft.irfft(columns, self.cells, norm="forward")

    def _tendency(self, velocity: Tensor, forcing: Tensor) -> Tensor:
        u, v = velocity.unbind(1)
        products = torch.empty_like(velocity)
        torch.mul(u, u, out=products[:, 0]).addcmul_(v, v, value=-1)
        torch.mul(u, v, out=products[:, 1])
        columns = fft.rfft(products, norm="forward")[..., : self.highest + 1]
        modes = fft.fft(columns, dim=-2, norm="forward")
        total = forcing.addcmul(self.from_products[0], modes[:, 0])
        return total.addcmul_(self.from_products[1], modes[:, 1])


def _resized(modes: Tensor, highest: int, rows: int, columns: int) -> Tensor:
    """The modes up to `highest`, in a half spectrum of another size."""
    resized = modes.new_zeros((*modes.shape[:-2], rows, columns))
    for part in (slice(highest + 1), slice(-highest, None)):
        resized[..., part, : highest + 1] = modes[..., part, : highest + 1]
    return resized
