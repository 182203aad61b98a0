import numpy as np
import pytest
import torch
from scipy.special import gamma, kv

from wavecast.inversion.prior import Prior

LAW = {"lengths": (0.2, 0.1), "speed_range": (1500, 5000)}


@pytest.mark.parametrize("smoothness", [0.5, 1.0, 3.5])
@pytest.mark.parametrize(("convention", "factor"), [("published", 2), ("equation_14", 2**0.5)])
def test_the_covariance_is_the_bessel_form(smoothness, convention, factor):
    prior = Prior(np.full((21, 16), 3000.0), smoothness=smoothness, convention=convention, **LAW)
    columns = prior.field(torch.eye(prior.size)).numpy()
    for node in ((0, 0), (9, 15)):
        z, x = np.indices(prior.shape) - np.reshape(node, (2, 1, 1))
        s = (factor * smoothness**0.5 * np.hypot(x / 15 / 0.2, z / 20 / 0.1)).clip(1e-9)
        exact = 2 ** (1 - smoothness) / gamma(smoothness) * s**smoothness * kv(smoothness, s)
        found = np.tensordot(columns[:, *node], columns, 1)
        np.testing.assert_allclose(found, exact, atol=0.012)  # the periodic image's share


def test_zeros_give_the_start_and_no_field_leaves_the_limits():
    start = np.linspace(1500, 5000, 12).reshape(3, 4)
    prior = Prior(start, smoothness=1, **LAW)
    np.testing.assert_allclose(prior.speeds(torch.zeros(3, 4)), start, rtol=1e-5)
    extremes = prior.speeds(torch.tensor([-1e9, 1e9]).view(2, 1, 1))
    np.testing.assert_allclose(extremes[:, 0, 0], (1275, 5500), rtol=1e-5)


def test_a_start_outside_the_range_is_refused():
    with pytest.raises(ValueError, match="start holds 1400 m/s"):
        Prior(np.full((4, 4), 1400.0), smoothness=1, **LAW)
