"""The published Navier–Stokes scheme in plain torch, for tests and benchmarks."""

from math import pi

import torch
from torch import Tensor, fft


def crank_nicolson(
    start: Tensor, forcing: Tensor, duration: float, viscosity: float, dt: float = 1e-4
) -> Tensor:
    """Vorticity (..., n, n) after `duration`: Crank–Nicolson for viscosity, Euler for the rest."""
    n = start.shape[-1]
    mx = fft.fftfreq(n, 1 / n, dtype=start.dtype, device=start.device)[:, None]
    my = fft.rfftfreq(n, 1 / n, dtype=start.dtype, device=start.device)
    d_dx, d_dy, squared = 2j * pi * mx, 2j * pi * my, 4 * pi**2 * (mx**2 + my**2)
    to_stream = torch.where(squared > 0, 1 / squared, 0)
    to_u, to_v = d_dy * to_stream, -d_dx * to_stream
    half = 0.5 * dt * viscosity * squared
    w = fft.rfft2(start)
    forced = dt * fft.rfft2(forcing.to(start)) / (1 + half)
    damping = ((1 - half) / (1 + half)).to(w)
    dealiased = (dt * ((mx.abs() < n / 3) & (my < n / 3)).to(half) / (1 + half)).to(w)
    for _ in range(round(duration / dt)):
        u, v, w_x, w_y = (fft.irfft2(factor * w, (n, n)) for factor in (to_u, to_v, d_dx, d_dy))
        w = damping * w + forced - dealiased * fft.rfft2(u * w_x + v * w_y)
    return fft.irfft2(w, (n, n))
