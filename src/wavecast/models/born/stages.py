"""The stages in torch: for gradients and GPUs, and as the statement of what the kernel computes.

With L = -Δ and V = k², absorbing sides included, the state is a field y and its exact residual
r = f - (L - V) y. A stage adds a correction d:

    g = p r
    d = (L - σ - iκ on the sides)⁻¹ g,   so that L d = σ d + g + s, with s on the sides
    y = y + d,   r = r - g - s + (V - σ) d

The answer is Σ ω d. Whatever p, σ and κ are, r stays the true residual: learning changes how fast
the stages approach the solution, and never what they approach.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wavecast.models.born.basis import Basis, along_rows, transposing
from wavecast.models.born.medium import Medium


class Stage(NamedTuple):
    """Complex numbers. With the medium's roughness ρ and detail h, and before its `damping`,

    p = (gain + ρ rough_gain) / (V - smoothing h - conj(σ) - ρ rough_pole) + ρ rough_step + tilt h
    """

    shift: Tensor  # σ
    gain: Tensor
    rough_gain: Tensor
    rough_pole: Tensor
    rough_step: Tensor
    smoothing: Tensor  # real
    tilt: Tensor
    share: Tensor  # ω


def resolvent(values: Tensor, shift: Tensor) -> Tensor:
    """1 / (values - shift) for real values, without torch's slow complex division."""
    real, imaginary = values - shift.real, shift.imag
    scale = torch.addcmul(imaginary.square(), real, real).reciprocal()
    return torch.complex(real * scale, imaginary * scale)


def run_stages(basis: Basis, medium: Medium, table: Tensor, residual: Tensor) -> Tensor:
    """Σ ω d, from a table (case, stages, the fields of `Stage`) and a residual (case, x, z)."""
    absorbing = 1j * medium.impedance[:, None, None]
    # The bottom's s is a multiple of d itself.
    potential = torch.complex(medium.potential, medium.absorption) - absorbing * basis.on_bottom
    field = torch.zeros_like(residual)
    rough, detail, damping = (
        part.to(residual.dtype) for part in (medium.roughness, medium.detail, medium.damping)
    )
    for row in table[..., None, None].unbind(1):
        stage = Stage(*row.unbind(1))
        seen = torch.addcmul(medium.potential, stage.smoothing.real, medium.detail, value=-1)
        pole = torch.addcmul(stage.shift.conj(), stage.rough_pole, rough)
        gain = torch.addcmul(stage.gain, stage.rough_gain, rough)
        factor = torch.addcmul(stage.rough_step * rough, stage.tilt, detail)
        drive = torch.addcmul(factor, gain, resolvent(seen, pole)) * damping * residual
        correction, on_sides = _shifted_solve(basis, stage.shift, absorbing, drive)
        field = torch.addcmul(field, stage.share, correction)
        residual = torch.addcmul(residual - drive, potential - stage.shift, correction)
        residual[:, :: residual.shape[1] - 1] -= on_sides / basis.x.weights[0]
    return field


def residual_of(basis: Basis, medium: Medium, loads: Tensor, field: Tensor) -> Tensor:
    """f - (L - V) y."""
    along_x, along_z = basis.laplacians
    curvature = along_rows(along_x, field) + along_rows(along_z, field.mT).mT
    return torch.addcmul(
        loads - curvature, torch.complex(medium.potential, medium.absorption), field
    )


def _shifted_solve(
    basis: Basis, shift: Tensor, absorbing: Tensor, drive: Tensor
) -> tuple[Tensor, Tensor]:
    """d, and the sources on the left and right sides that make it outgoing there.

    Each absorbing side is a rank-one term for every mode along it, which the Sherman-Morrison
    formula takes in: first left and right, then the bottom. What that misses at the corners stays
    in the residual, for the next stage.
    """
    x_modes, z_modes = basis.from_modes
    multiplier = resolvent(basis.eigenvalues.T, shift)
    modes = multiplier * transposing(*basis.to_modes, drive)

    left = torch.block_diag(*x_modes[0].chunk(2)).to(modes.dtype)  # (even or odd, mode)
    sides = 2 * absorbing * (modes @ left.T) / (1 - 2 * absorbing * (multiplier @ left.T.square()))
    modes = torch.addcmul(modes, multiplier, sides @ left)

    end = z_modes[-1:]
    bottom = absorbing * along_rows(end, modes)
    bottom = bottom / (1 - absorbing * along_rows(end.square(), multiplier))
    modes = torch.addcmul(modes, multiplier, end.T * bottom)

    even, odd = along_rows(z_modes / 2, sides).unbind(-1)
    return transposing(z_modes, x_modes, modes), torch.stack([even + odd, even - odd], dim=1)
