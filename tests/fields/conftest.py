import numpy as np
import pytest
from scipy.special import gamma, kv


@pytest.fixture
def bessel_variogram():
    """1 − C at every lag (z, x), straight from the paper's formula."""

    def variogram(shape, lengths, smoothness, convention="published"):
        z, x = (np.linspace(0, 1, nodes) for nodes in shape)
        r = np.hypot(x / lengths[0], z[:, None] / lengths[1])
        s = np.sqrt({"published": 4, "equation_14": 2}[convention] * smoothness) * r
        s[0, 0] = 1.0
        values = 1 - 2 ** (1 - smoothness) / gamma(smoothness) * s**smoothness * kv(smoothness, s)
        values[0, 0] = 0.0
        return values

    return variogram
