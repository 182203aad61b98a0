"""A true upper bound on the Lipschitz constant of a network as it runs.

Lemma 7.5's argument, the product of the layers' constants, applied to every layer that is there.
"""

from math import erf, exp, inf, log10, pi, sqrt

from torch import nn

from wavecast.analysis.bounds.kernels import as_double, matrix_norm, operator_norm
from wavecast.analysis.bounds.theorems import log10_of, log10_sum
from wavecast.models import check_grid
from wavecast.models.fourier import FourierOperator
from wavecast.models.layers import Residual
from wavecast.models.spectral import FourierMap

# GELU's derivative, Φ(x) + x φ(x), is greatest at √2.
GELU_SLOPE = (1 + erf(1)) / 2 + exp(-1) / sqrt(pi)


class _UnknownLayer(Exception):
    pass


def log10_upper_bound(model: nn.Module, shape: tuple[int, int]) -> float | None:
    """For all speeds on an (nz, nx) grid. None if the model has any part that is not known here."""
    if type(model) is not FourierOperator or any(map(_is_altered, model.modules())):
        return None
    check_grid(shape, modes=model.modes, padding=model.padding)
    if not all(weight.isfinite().all() for weight in model.parameters()):
        raise ValueError("The model's weights are not finite, so it has no bound. Train it again.")
    grid = padded(model, shape)
    first, *rest = model.lift if type(model.lift) is nn.Sequential else [model.lift]
    if type(first) is not nn.Linear:
        return None
    # The coordinates are the same for every input. Padding and cropping stretch nothing.
    entry = log10_of(matrix_norm(as_double(first.weight)[:, : model.in_channels]))
    try:
        return entry + sum(_bound(part, grid) for part in (*rest, model.blocks, model.project))
    except _UnknownLayer:
        return None


def padded(model: FourierOperator, shape: tuple[int, int]) -> tuple[int, int]:
    return shape[0] + model.padding, shape[1] + model.padding


def activation_slope(layer: nn.Module) -> float | None:
    """An activation's Lipschitz constant; None for any other layer."""
    if type(layer) is nn.GELU and layer.approximate == "none":
        return GELU_SLOPE
    if type(layer) is nn.LeakyReLU:
        return max(1.0, abs(layer.negative_slope))
    return 1.0 if type(layer) in (nn.ReLU, nn.Identity) else None


def _bound(layer: nn.Module, grid: tuple[int, int]) -> float:
    # Types must match exactly, because a subclass may compute anything.
    if type(layer) is nn.Sequential:
        return sum(_bound(part, grid) for part in layer)
    if type(layer) is nn.Linear:
        return log10_of(matrix_norm(as_double(layer.weight)))
    if type(layer) is FourierMap:
        return log10_of(operator_norm(layer, grid))
    if type(layer) is nn.LayerNorm:
        # Its Jacobian is largest where the channels are all equal.
        gain = 1.0 if layer.weight is None else layer.weight.abs().max().item()
        return log10_of(gain / sqrt(layer.eps)) if layer.eps else inf
    if type(layer) is Residual:
        gate = 1 / (1 - layer.drop_rate) if layer.training else 1
        return log10_sum(0, log10(gate) + _bound(layer.norm, grid) + _bound(layer.branch, grid))
    if (slope := activation_slope(layer)) is None:
        raise _UnknownLayer
    return log10(slope)


def _is_altered(layer: nn.Module) -> bool:
    return bool(layer._forward_hooks or layer._forward_pre_hooks or "forward" in vars(layer))
