import numpy as np
import pytest


@pytest.fixture(scope="session")
def relative():
    return lambda found, exact: float(np.linalg.norm(found - exact) / np.linalg.norm(exact))


@pytest.fixture(scope="session")
def orders():
    """The rates of convergence, from errors on grids that double."""

    def rates(errors):
        found = -np.diff(np.log2(errors))
        print("errors", np.array(errors), "orders", found)
        return found

    return rates


@pytest.fixture(scope="session")
def burgers_on_the_line():
    """Hopf's integral u = ∫ (x − y) / t · e^−G / ∫ e^−G for u0 = level + sin 2πx, by quadrature."""

    def exact(x, t, viscosity, level=0.0):
        gap = np.linspace(-1.5, 1.5, 3001) + level * t
        y = x[:, None] - gap
        exponent = (level * y - np.cos(2 * np.pi * y) / (2 * np.pi) + gap**2 / (2 * t)) / 2
        weights = np.exp((exponent.min(1, keepdims=True) - exponent) / viscosity)
        return weights @ gap / t / weights.sum(1)

    return exact
