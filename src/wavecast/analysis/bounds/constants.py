"""The constants of the paper's Assumptions 7.3 and 7.4, read from a network's blocks."""

from torch import nn

from wavecast.analysis.bounds.kernels import as_double, kernel_constants, matrix_norm
from wavecast.analysis.bounds.theorems import Constants
from wavecast.analysis.bounds.upper import activation_slope, padded
from wavecast.models.fourier import FourierOperator
from wavecast.models.layers import Residual
from wavecast.models.spectral import FourierMap


def constants_of(model: FourierOperator, shape: tuple[int, int]) -> Constants:
    """Each is the largest over the blocks, for speeds on an (nz, nx) grid.

    The lift, the projection, LayerNorm and biases are in neither of the paper's classes, and
    count towards no constant.
    """
    layers, grid = list(model.blocks.modules()), padded(model, shape)
    matrices = [as_double(layer.weight) for layer in layers if isinstance(layer, nn.Linear)]
    kernels = [kernel_constants(layer, grid) for layer in layers if isinstance(layer, FourierMap)]
    survival = [
        1 - layer.drop_rate
        for layer in layers
        if isinstance(layer, Residual) and not _is_mlp(layer.branch)
    ]
    return Constants(
        has_skip=bool(survival),
        has_mlp=any(map(_is_mlp, layers)),
        survival=survival or [1.0] * len(kernels),
        c_w=max(map(matrix_norm, matrices)),
        c_k=max(kernel.hilbert_schmidt for kernel in kernels),
        c_sigma=max(filter(None, map(activation_slope, layers))),
        c_d=max(max(matrix.shape) for matrix in matrices),
        c_alpha=max(kernel.height for kernel in kernels),
        c_beta=max(kernel.slope for kernel in kernels),
    )


def _is_mlp(layer: nn.Module) -> bool:
    return hasattr(layer, "contract")
