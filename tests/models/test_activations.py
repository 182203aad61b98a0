import numpy as np
import pytest
import torch
from scipy.special import spence

from wavecast.models.activations import SoftPlus, activation_named

BETA = 3.0
# Table 1, with the ½ that its tanh lacks: σ, ψ and ψ*. Li₂(x) is spence(1 - x).
TABLE = {
    "isru": (
        lambda s: s / np.sqrt(1 + s**2),
        lambda t: -np.sqrt(1 - t**2),
        lambda s: np.sqrt(1 + s**2),
    ),
    "sigmoid": (
        lambda s: 1 / (1 + np.exp(-s)),
        lambda t: t * np.log(t) + (1 - t) * np.log(1 - t),
        lambda s: np.log(1 + np.exp(s)),
    ),
    "tanh": (
        np.tanh,
        lambda t: t * np.arctanh(t) + np.log(1 - t**2) / 2,
        lambda s: np.log(np.cosh(s)),
    ),
    "sin": (np.sin, lambda t: t * np.arcsin(t) + np.sqrt(1 - t**2), lambda s: -np.cos(s)),
    "softplus": (
        lambda s: np.log(1 + np.exp(BETA * s)) / BETA,
        lambda t: t**2 / 2 + spence(1 - np.exp(-BETA * t)) / BETA**2,
        lambda s: -(spence(1 + np.exp(BETA * s)) + np.pi**2 / 6) / BETA**2,
    ),
}
S = torch.linspace(-1.5, 1.5, 61, dtype=torch.float64)


@pytest.mark.parametrize("name", TABLE)
def test_the_table_holds(name):
    sigma, (value, potential, conjugate) = activation_named(name, BETA), TABLE[name]
    np.testing.assert_allclose(sigma(S), value(S.numpy()), atol=1e-13)
    np.testing.assert_allclose(sigma.potential(sigma(S)), potential(value(S.numpy())), atol=1e-13)
    np.testing.assert_allclose(sigma.conjugate(S), conjugate(S.numpy()), atol=1e-13)


@pytest.mark.parametrize("name", [*TABLE, "squareplus"])
def test_the_inverse_undoes_it_and_is_the_potentials_slope(name):
    sigma = activation_named(name, BETA)
    t = sigma(S).requires_grad_()
    torch.testing.assert_close(sigma.inverse(t), S, rtol=0, atol=1e-12)
    (slope,) = torch.autograd.grad(sigma.potential(t).sum(), t)
    torch.testing.assert_close(slope, S, rtol=0, atol=1e-11)


@pytest.mark.parametrize("name", TABLE)
def test_the_potential_is_finite_where_the_activation_saturates(name):
    sigma = activation_named(name)
    assert sigma.potential(sigma(torch.tensor([-1e4, 1e4]))).isfinite().all()


def test_a_sharp_softplus_is_inverted_without_overflow():
    s = torch.tensor([-0.05, 0.0, 0.05, 1.0, 1e6])
    torch.testing.assert_close(SoftPlus().inverse(SoftPlus()(s)), s)
