"""A model's modules as a list of steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor, nn

from wavecast.models import activations
from wavecast.models.fused import curves
from wavecast.models.fused.curves import Curve
from wavecast.models.fused.pointwise import Activation
from wavecast.models.fused.steps import IDENTITY, DenseStep, FourierStep, Step
from wavecast.models.layers import Bregman, Residual, Skip
from wavecast.models.spectral import FourierMap

_CURVES: dict[type[nn.Module], int] = {
    activations.SoftPlus: curves.SOFTPLUS,
    activations.Sigmoid: curves.SIGMOID,
    activations.Tanh: curves.TANH,
    activations.ISRU: curves.ISRU,
    activations.Sine: curves.SINE,
    activations.SquarePlus: curves.SQUAREPLUS,
}
_KNOWN = {
    *(nn.Sequential, nn.Linear, nn.LayerNorm, nn.GELU, nn.ReLU, nn.LeakyReLU, nn.Identity),
    *(Skip, Residual, Bregman, FourierMap, *_CURVES),
}


class Link(NamedTuple):
    step: Step
    weights: dict[str, Tensor]
    residual: Skip | None = None  # which draws the samples that skip the step


class Unfusable(Exception):
    """The model was changed or hooked in a way that only its modules can honour."""


def links(
    lift: nn.Module, rest: Sequence[nn.Module], shape: tuple[int, ...], width: int
) -> list[Link]:
    """The steps that lift `width` channels of this `shape`, pad them, and run the `rest`."""
    for module in (inner for outer in (lift, *rest) for inner in outer.modules()):
        hooks = (
            module._forward_hooks,
            module._forward_pre_hooks,
            module._backward_hooks,
            module._backward_pre_hooks,
        )
        if type(module) not in _KNOWN or any(hooks):
            raise Unfusable
    match list(_links(_leaves(lift))):
        case [Link(DenseStep() as step, weights, None)]:
            found = [Link(replace(step, within=shape), weights), *_links(_leaves(*rest))]
        case _:
            raise Unfusable
    for link in found:
        width = _width_after(link, width, len(shape))
    return found


def _width_after(link: Link, width: int, dimensions: int) -> int:
    """The kernels check no bounds, so weights that do not fit are left for torch to refuse."""
    given = {name: tuple(tensor.shape) for name, tensor in link.weights.items()}
    (hidden, *_), (out, *_) = (given.get(name, (width,)) for name in ("a", "b"))
    K = (*given.get("K_real", ())[:dimensions], width, width)
    wanted = {
        "scale": (width,),
        "shift": (width,),
        "a": (hidden,),
        "b": (out,),
        "K_real": K,
        "K_imag": K,
    }
    wanted |= {"A": (hidden, width), "B": (out, hidden), "W": (width, width)}
    keeps_width = link.residual is not None or "W" in given
    if not given.items() <= wanted.items() or (keeps_width and out != width):
        raise Unfusable
    return out


def _leaves(*modules: nn.Module) -> list[Any]:
    leaves: list[Any] = []
    for module in modules:
        if isinstance(module, nn.Sequential):
            leaves += _leaves(*module)
        else:
            leaves.append(_activation(module) or module)
    return leaves


def _activation(module: nn.Module) -> Activation | Curve | None:
    match module:
        case nn.GELU(approximate="none"):
            return Activation(True, 0.0)
        case nn.Identity():
            return IDENTITY
        case nn.ReLU() | nn.LeakyReLU():
            return Activation(False, float(getattr(module, "negative_slope", 0)))
        case activations.Invertible():
            return Curve(_CURVES[type(module)], float(getattr(module, "beta", 1)))
    return None


def _links(leaves: list[Any], residual: Skip | None = None) -> Iterator[Link]:
    while leaves:
        weights: dict[str, Any] = {}
        step: Step | None = None
        epsilon, entry = 0.0, None
        if isinstance(first := leaves[0], Curve | Activation):
            entry = first if isinstance(first, Curve) else Curve(curves.SIMPLE, simple=first)
            leaves = leaves[1:]
        if leaves and isinstance(norm := leaves[0], nn.LayerNorm):
            weights, epsilon = {"scale": norm.weight, "shift": norm.bias}, norm.eps
            leaves = leaves[1:]
        match leaves:
            case [Skip() as block, *leaves] if not (weights or residual or entry):
                yield from _links(_leaves(*block.children()), block)
                continue
            case [FourierMap() as F, *leaves]:
                sigma = leaves.pop(0) if leaves and isinstance(leaves[0], Activation) else IDENTITY
                step = FourierStep(sigma, epsilon, residual is not None, entry)
                weights |= {"K_real": F.K_real, "K_imag": F.K_imag, "W": F.W.weight, "b": F.W.bias}
            case [nn.Linear() as A, Activation() as sigma, nn.Linear() as B, *leaves]:
                step = DenseStep(sigma, epsilon, residual is not None, entry)
                weights |= {"A": A.weight, "a": A.bias, "B": B.weight, "b": B.bias}
            case [nn.Linear() as B, *leaves]:
                step = DenseStep(IDENTITY, epsilon, residual is not None, entry)
                weights |= {"B": B.weight, "b": B.bias}
        if step is None or (residual and leaves) or any(w is None for w in weights.values()):
            raise Unfusable
        yield Link(step, weights, residual)
