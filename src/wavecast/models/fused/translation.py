"""A model's modules as a list of steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor, nn

from wavecast.models.fused.pointwise import Activation
from wavecast.models.fused.steps import DenseStep, FourierStep, Step
from wavecast.models.layers import MLP, Residual
from wavecast.models.spectral import FourierMap

_GELU, _IDENTITY = Activation(True, 0.0), Activation(False, 1.0)
_KNOWN = {
    *(nn.Sequential, nn.Linear, nn.LayerNorm, nn.GELU, nn.ReLU, nn.LeakyReLU, nn.Identity),
    *(MLP, Residual, FourierMap),
}


class Link(NamedTuple):
    step: Step
    weights: dict[str, Tensor]
    residual: Residual | None = None  # which draws the samples that skip the step


class Unfusable(Exception):
    """The model was changed or hooked in a way that only its modules can honour."""


def links(
    lift: nn.Module, rest: Sequence[nn.Module], shape: tuple[int, int], width: int
) -> list[Link]:
    """The steps that lift `width` channels on an (nz, nx) grid, pad them, and run the `rest`."""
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
        width = _width_after(link, width)
    return found


def _width_after(link: Link, width: int) -> int:
    """The kernels check no bounds, so weights that do not fit are left for torch to refuse."""
    given = {name: tuple(tensor.shape) for name, tensor in link.weights.items()}
    (hidden, *_), (out, *_), (modes, *_) = (
        given.get(name, (width,)) for name in ("a", "b", "K_real")
    )
    K = (modes, 2 * modes, width, width)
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
        if isinstance(module, MLP):
            leaves += [module.expand, _GELU, module.contract]
        elif isinstance(module, nn.Sequential):
            leaves += _leaves(*module)
        else:
            leaves.append(_activation(module) or module)
    return leaves


def _activation(module: nn.Module) -> Activation | None:
    match module:
        case nn.GELU(approximate="none"):
            return _GELU
        case nn.Identity():
            return _IDENTITY
        case nn.ReLU() | nn.LeakyReLU():
            return Activation(False, float(getattr(module, "negative_slope", 0)))
    return None


def _links(leaves: list[Any], residual: Residual | None = None) -> Iterator[Link]:
    while leaves:
        weights: dict[str, Any] = {}
        step: Step | None = None
        epsilon = 0.0
        if isinstance(norm := leaves[0], nn.LayerNorm):
            weights, epsilon, leaves = (
                {"scale": norm.weight, "shift": norm.bias},
                norm.eps,
                leaves[1:],
            )
        match leaves:
            case [Residual() as block, *leaves] if not weights and not residual:
                yield from _links(_leaves(block.norm, block.branch), block)
                continue
            case [FourierMap() as F, Activation() as sigma, *leaves]:
                step = FourierStep(sigma, epsilon, residual is not None)
                weights |= {"K_real": F.K_real, "K_imag": F.K_imag, "W": F.W.weight, "b": F.W.bias}
            case [nn.Linear() as A, Activation() as sigma, nn.Linear() as B, *leaves]:
                step = DenseStep(sigma, epsilon, residual is not None)
                weights |= {"A": A.weight, "a": A.bias, "B": B.weight, "b": B.bias}
            case [nn.Linear() as B, *leaves]:
                step = DenseStep(_IDENTITY, epsilon, residual is not None)
                weights |= {"B": B.weight, "b": B.bias}
        if step is None or (residual and leaves) or any(w is None for w in weights.values()):
            raise Unfusable
        yield Link(step, weights, residual)
