import numpy as np
import pytest
import torch

from wavecast.analysis.bounds.kernels import kernel_constants, operator_norm
from wavecast.models.spectral import FourierMap

# Odd and even sides; both Nyquist modes kept; every mode kept.
GRIDS = [((7, 6), 2), ((5, 9), 2), ((8, 4), 3), ((6, 7), 3), ((4, 2), 2), ((2, 3), 1)]


def random_layer(modes, seed, width=3):
    torch.manual_seed(seed)
    layer = FourierMap(width, modes).double().requires_grad_(False)
    layer.K_real.normal_(), layer.K_imag.normal_(), layer.W.bias.zero_()
    return layer


def dense(layer, grid):
    """The layer's matrix, (x, z, channel) out by (x, z, channel) in, from running it."""
    (nz, nx), width = grid, layer.W.in_features
    basis = torch.eye(nx * nz * width, dtype=torch.float64).view(-1, nx, nz, width)
    return layer(basis.permute(1, 2, 0, 3).contiguous()).permute(0, 1, 3, 2).flatten(0, 2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("grid", "modes"), GRIDS)
def test_norms_are_those_of_the_dense_matrix(grid, modes, seed):
    layer = random_layer(modes, seed)
    assert operator_norm(layer, grid) == pytest.approx(np.linalg.norm(dense(layer, grid), 2))
    layer.W.weight.zero_()
    assert kernel_constants(layer, grid).hilbert_schmidt == pytest.approx(dense(layer, grid).norm())


@pytest.mark.parametrize(("grid", "expected"), [((6, 6), 5), ((2, 1), 1)])
def test_where_k_cancels_w_only_the_dropped_modes_keep_its_norm(grid, expected):
    layer = random_layer(1, 0, width=1)
    layer.W.weight.fill_(5), layer.K_real.fill_(-4), layer.K_imag.zero_()
    assert operator_norm(layer, grid) == pytest.approx(expected)


def test_a_single_mode_is_a_cosine_kernel():
    layer, grid = random_layer(3, 0, width=1), (16, 12)
    layer.W.weight.zero_(), layer.K_real.zero_(), layer.K_imag.zero_()
    layer.K_real[2, 1], layer.K_imag[2, 1] = 3, 4
    # k = 10 cos(2π (2 Δx + Δz) + phase). Each Δ moves by up to twice the maximum norm.
    assert operator_norm(layer, grid) == pytest.approx(5)
    assert kernel_constants(layer, grid) == pytest.approx((10 / 2**0.5, 10, 10 * 2 * np.pi * 3 * 2))


def test_height_and_slope_bound_the_sampled_kernel():
    layer, (nz, nx) = random_layer(2, 0, width=2), (12, 10)
    layer.W.weight.zero_()
    kernel = nz * nx * dense(layer, (nz, nx)).view(nx, nz, 2, nx, nz, 2)
    _, height, slope = kernel_constants(layer, (nz, nx))
    assert height / 3 < kernel.abs().max() <= height
    assert slope / 20 < (kernel.diff(dim=0) * nx).abs().max() <= slope
