import numpy as np
import pytest
import torch

from wavecast.models.activations import activation_named
from wavecast.models.fused import curves
from wavecast.models.fused.translation import _activation


@pytest.mark.parametrize("name", ["softplus", "isru", "sigmoid", "tanh", "sin", "squareplus"])
def test_values_and_slopes_are_right_to_rounding_at_every_scale(name):
    sizes, sigma = np.geomspace(1e-7, 1e7, 2048, dtype=np.float32), activation_named(name)
    field = np.concatenate([-sizes, sizes]).reshape(1, 1, 1, 1, -1)
    field[..., :2] = 0, np.nan
    values, slopes = np.empty_like(field), np.empty_like(field)
    curves.activate(_activation(sigma), field, values, slopes)
    exact = torch.tensor(field, dtype=torch.float64, requires_grad=True)
    (slope,) = torch.autograd.grad(sigma(exact).sum(), exact)
    # SoftPlus's bend is 1 / β high, and SquarePlus cancels far to the left.
    floor = {"softplus": 1e-9, "squareplus": 3e-7 * (1 + np.nan_to_num(abs(field)))}.get(name, 3e-7)
    assert np.allclose(values, sigma(exact).detach(), 1e-6, floor, equal_nan=True)
    np.testing.assert_allclose(slopes[..., 2:], slope[..., 2:], atol=5e-7)
