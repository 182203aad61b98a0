"""The networks that wavecast's are timed against. Each maps a batch of speeds to its answers."""

import ctypes
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import torch
import torch._inductor.config
from torch import Tensor, nn
from torch.nn import functional

from wavecast.models import build_model, model_settings
from wavecast.models.reference import plain_forward

type Weights = Mapping[str, Tensor]

# Every shape and setting gets its own code, and none falls back to running eagerly.
torch._dynamo.config.recompile_limit = 256
# conda-forge's torch keeps SLEEF apart, and the compiler does not link to it. Its trial of vector
# code then fails, and it silently writes scalar code, which is slower than not compiling at all.
if (SLEEF := Path(sys.prefix, "lib/libsleef.so")).exists():
    ctypes.CDLL(str(SLEEF), ctypes.RTLD_GLOBAL)
    torch._inductor.config.cpp.vec_isa_ok = True


class Plain(nn.Module):
    """`plain_forward` as it stands. Like every peer, it drops no branch."""

    def __init__(self, name: str, settings: dict[str, Any]):
        super().__init__()
        self.name, self.settings = name, model_settings(name, **settings)
        stored = build_model(name, **settings).state_dict()
        self.keys, self.values = list(stored), nn.ParameterList(stored.values())

    def weights(self) -> dict[str, Tensor]:
        return dict(zip(self.keys, self.values, strict=True))

    def forward(self, speed: Tensor) -> Tensor:
        return plain_forward(self.name, self.weights(), speed, **self.settings)


class Tunable(nn.Module):
    """`Plain`, arranged as someone tuning it would, with the same `torch.fft` calls.

    Its fields can be channels last, its spectral weights need no copy, and it compiles block by
    block, so that 18 equal blocks are compiled once.
    """

    layouts = (False, True)

    def __init__(self, name: str, settings: dict[str, Any]):
        super().__init__()
        plain = Plain(name, settings)
        self.name, self.padding = name, plain.settings["padding"]
        stored = {key: value.detach() for key, value in plain.weights().items()}
        for key in [key for key in stored if key.endswith("K_real")]:
            parts = stored.pop(key), stored.pop(key.replace("K_real", "K_imag"))
            stored[key.removesuffix("_real")] = torch.stack(parts, -1).transpose(0, 1).contiguous()
        self.keys, self.values = list(stored), nn.ParameterList(stored.values())
        speed = 1.5 + torch.rand(1, 1, 24, 25)
        with torch.no_grad():
            for last in self.layouts:
                torch.testing.assert_close(self(speed, last), plain(speed), rtol=1e-3, atol=1e-3)

    def forward(self, speed: Tensor, last: bool = False, compiled: bool = False) -> Tensor:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, value in zip(self.keys, self.values, strict=True):
            part, rest = key.removeprefix("blocks.").split(".", 1)
            parts.setdefault(part, {})[rest] = value
        ready = _compiled if compiled else lambda function: function
        lift, project = parts.pop("lift"), parts.pop("project")
        v = ready(_lift)(speed, lift, last, self.padding)
        blocks = [parts[index] for index in sorted(parts, key=int)]
        for weights in blocks:
            bare = self.name == "fno" and weights is blocks[-1]
            v = ready(_block)(v, weights, last, bare)
        v = _linear(v, project, "", last)
        return (v.movedim(-1, 1) if last else v)[..., : speed.shape[2], : speed.shape[3]]


@cache
def _compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return torch.compile(function, dynamic=False, fullgraph=True)


def _lift(speed: Tensor, weights: Weights, last: bool, padding: int) -> Tensor:
    axes = [torch.linspace(0, 1, n, device=speed.device) for n in speed.shape[2:]]
    z, x = torch.meshgrid(axes, indexing="ij")
    v = torch.stack(torch.broadcast_tensors(speed[:, 0], x, z), -1 if last else 1)
    if "weight" in weights:
        v = _linear(v, weights, "", last)
    else:
        v = _linear(_linear(v, weights, "0.", last).relu(), weights, "2.", last)
    return functional.pad(v, (0, 0) * last + (0, padding, 0, padding))


def _block(v: Tensor, w: Weights, last: bool, bare: bool) -> Tensor:
    """The names of the weights tell which block this is."""

    def norm(v: Tensor, at: str) -> Tensor:
        scale, axis = w[f"{at}weight"], -1 if last else 1
        v = functional.layer_norm(v.movedim(axis, -1), scale.shape, scale, w[f"{at}bias"])
        return v.movedim(-1, axis)

    def mlp(v: Tensor, at: str) -> Tensor:
        hidden = functional.gelu(_linear(v, w, f"{at}expand.", last))
        return _linear(hidden, w, f"{at}contract.", last)

    def fourier(v: Tensor, at: str) -> Tensor:
        v = _spectral(v, w[f"{at}K"], last).to(v.dtype) + _linear(v, w, f"{at}W.", last)
        return v if bare else functional.gelu(v)

    if "0.K" in w:
        return fourier(v, "0.")
    if "branch.0.K" in w:
        return v + fourier(norm(v, "norm."), "branch.0.")
    if "0.0.K" in w:
        return norm(mlp(fourier(v, "0.0."), "1."), "2.")
    if "0.branch.0.K" in w:
        v = v + fourier(norm(v, "0.norm."), "0.branch.0.")
        return v + mlp(norm(v, "1.norm."), "1.branch.")
    return _linear(norm(v, "0."), w, "1.", last)


def _linear(v: Tensor, weights: Weights, at: str, last: bool) -> Tensor:
    weight, bias = weights[f"{at}weight"], weights[f"{at}bias"]
    if last:
        return functional.linear(v, weight, bias)
    return functional.conv2d(v, weight[..., None, None], bias)


def _spectral(v: Tensor, kernel: Tensor, last: bool) -> Tensor:
    v, modes = v.movedim(-1, 1) if last else v, kernel.shape[1]
    spectrum = torch.fft.rfft2(v.float())[..., :modes]
    low, _, high = spectrum.tensor_split([modes, v.shape[2] - modes], dim=2)
    # Contiguous, or the complex product would copy each mode's matrices one at a time.
    kept = torch.cat([low, high], 2).permute(2, 3, 0, 1).contiguous()
    low, high = (kept @ torch.view_as_complex(kernel)).permute(2, 3, 0, 1).chunk(2, 2)
    mixed = torch.cat([functional.pad(low, (0, 0, 0, v.shape[2] - 2 * modes)), high], 2)
    v = torch.fft.irfft2(mixed, s=v.shape[2:])
    return v.movedim(1, -1) if last else v


class NeuralOperator(nn.Module):
    """`neuraloperator`'s FNO, as near to `fno` as it goes.

    It pads both sides, so its own padding turns 64 into 72 or 74 and never the paper's 73. Unless
    `own_padding`, the paper's padding takes its place. It applies GELU twice between blocks.
    """

    layouts = (False,)  # It flattens each field for its pointwise layers.

    def __init__(self, name: str, settings: dict[str, Any], own_padding: bool = False):
        from neuralop.models import FNO

        super().__init__()
        settings = model_settings(name, **settings)
        width, modes, padding = (settings[key] for key in ("width", "modes", "padding"))
        self.fno = FNO(
            n_modes=(2 * modes, 2 * modes - 2),  # Of the last axis's n, it keeps n // 2 + 1.
            in_channels=1,
            out_channels=2,
            hidden_channels=width,
            n_layers=settings["depth"],
            lifting_channel_ratio=0.5,
            projection_channel_ratio=2.5 / width,  # Two hidden channels: it cannot have none.
            use_channel_mlp=False,
            domain_padding=padding // 2 / 64,
        )
        assert self.fno.fno_blocks.convs[0].weight.shape == (width, width, 2 * modes, modes)
        if not own_padding:
            self.fno.domain_padding.pad = lambda v: functional.pad(v, (0, padding, 0, padding))
            self.fno.domain_padding.unpad = lambda v: v[..., :-padding, :-padding]
        for convolution in self.fno.fno_blocks.convs:  # CUDA has no FFT in bfloat16.
            convolution.register_forward_pre_hook(lambda _, given: given[0].float())
        self.compiled = torch.compile(self.fno.forward, dynamic=False)

    def forward(self, speed: Tensor, last: bool = False, compiled: bool = False) -> Tensor:
        return (self.compiled if compiled else self.fno)(speed)
