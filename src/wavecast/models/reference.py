"""The five models written plainly, with `torch.fft`, channels first and the whole batch at once.

The tests and the benchmark compare the tuned models with this. It shares only their weights.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from wavecast.models.registry import BETA, model_settings

_SIGMA: dict[str, Any] = {
    "gelu": functional.gelu,
    "relu": functional.relu,
    "leaky_relu": functional.leaky_relu,
    "identity": lambda v: v,
    "mish": functional.mish,
    "isru": lambda v: v / (1 + v**2).sqrt(),
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "sin": lambda v: v.clamp(-torch.pi / 2, torch.pi / 2).sin(),
    "squareplus": lambda v: (v + (v**2 + 1).sqrt()) / 2,
}


def _activation(name: str, beta: float) -> Any:
    if name == "softplus":
        return lambda v: torch.logaddexp(beta * v, 0 * v) / beta
    return _SIGMA[name]


def plain_forward(
    name: str, weights: Mapping[str, Tensor], speed: Tensor, **settings: Any
) -> Tensor:
    """What `build_model(name, **settings)` answers with these weights, no branch dropped."""
    settings = model_settings(name, **settings)
    modes, padding, beta = settings["modes"], settings["padding"], settings.get("beta", BETA)
    sigma = _activation(settings["activation"], beta)
    is_bregman = settings.get("update") == "bregman"

    def linear(v: Tensor, at: str) -> Tensor:
        return functional.conv2d(v, weights[f"{at}.weight"][..., None, None], weights[f"{at}.bias"])

    def norm(v: Tensor, at: str) -> Tensor:
        scale, shift = weights[f"{at}.weight"], weights[f"{at}.bias"]
        return functional.layer_norm(v.movedim(1, -1), scale.shape, scale, shift).movedim(-1, 1)

    def mlp(v: Tensor, at: str) -> Tensor:
        hidden = _activation(settings["mlp_activation"], beta)(linear(v, f"{at}.expand"))
        return linear(hidden, f"{at}.contract")

    def fourier(v: Tensor, at: str) -> Tensor:
        kernel = torch.complex(weights[f"{at}.K_real"], weights[f"{at}.K_imag"])
        spectrum = torch.fft.rfft2(v)
        mixed = torch.zeros_like(spectrum)
        for kz in (slice(None, modes), slice(-modes, None)):
            kept = spectrum[..., kz, :modes]
            mixed[..., kz, :modes] = torch.einsum("bizx,xzio->bozx", kept, kernel[:, kz])
        return torch.fft.irfft2(mixed, s=v.shape[-2:]) + linear(v, f"{at}.W")

    def residual_fourier(v: Tensor, at: str) -> Tensor:
        return v + sigma(fourier(norm(v, f"{at}.norm"), f"{at}.branch.0"))

    batch, _, nz, nx = speed.shape
    z, x = torch.meshgrid(*(torch.arange(n).to(speed) / (n - 1) for n in (nz, nx)), indexing="ij")
    v = torch.cat([speed, torch.stack([x, z]).expand(batch, -1, -1, -1)], dim=1)
    v = linear(v, "lift") if name == "sfno_eps_v2" else linear(linear(v, "lift.0").relu(), "lift.2")
    v = functional.pad(v, (0, padding, 0, padding))
    stages = settings["depth"] if name == "sfno_eps_v2" else [settings["depth"]]
    places = (f"blocks.{index}" for index in range(sum(stages) + len(stages)))
    for stage, depth in enumerate(stages):
        if stage > 0:
            at = next(places)
            v = linear(norm(v, f"{at}.0"), f"{at}.1")
        for block in range(depth):
            at = next(places)
            if is_bregman and name == "fno":
                v = v + fourier(sigma(v), f"{at}.branch")
            elif is_bregman:
                v = v + fourier(norm(sigma(v), f"{at}.0.branch.0"), f"{at}.0.branch.1")
                v = v + mlp(norm(sigma(v), f"{at}.1.branch.0"), f"{at}.1.branch.1")
            elif name == "fno":
                v = fourier(v, f"{at}.0")
                v = sigma(v) if block < depth - 1 else v
            elif name == "fno_residual":
                v = residual_fourier(v, at)
            elif name == "sfno":
                v = norm(mlp(sigma(fourier(v, f"{at}.0.0")), f"{at}.1"), f"{at}.2")
            else:
                v = residual_fourier(v, f"{at}.0")
                v = v + mlp(norm(v, f"{at}.1.norm"), f"{at}.1.branch")
    return linear(v[..., :nz, :nx], "project")
