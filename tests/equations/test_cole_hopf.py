import numpy as np
import pytest
from scipy import signal

from wavecast.equations import sample_solutions
from wavecast.equations.cole_hopf import solve_cole_hopf
from wavecast.equations.scalar_laws import solve_scalar_law


def test_a_sine_matches_hopfs_integral(burgers_on_the_line):
    x = np.arange(64) / 64
    (u,) = solve_cole_hopf(np.sin(2 * np.pi * x), [0.1], viscosity=0.1)
    np.testing.assert_allclose(u, burgers_on_the_line(x, 0.1, 0.1), atol=1e-12)


def test_finite_volumes_converge_to_a_sample(relative, orders):
    u0, u1 = sample_solutions("burgers_1d_nu1e-1", 1).arrays["u"][0].astype(float)

    def error(cells):
        (u,) = solve_scalar_law(signal.resample(u0, cells), [1.0], viscosity=0.1)
        return relative(u, u1[:: 1024 // cells])

    errors = [error(cells) for cells in (64, 128, 256)]
    assert orders(errors) == pytest.approx(2, abs=0.2)
    assert errors[-1] < 3e-4


@pytest.mark.parametrize("settings", [{"viscosity": 1e-4}, {"cells": 16, "points": 16}])
def test_an_unresolved_transform_is_refused(settings):
    with pytest.raises(ValueError, match="not resolved.*Raise cells or viscosity"):
        sample_solutions("burgers_1d_nu1e-1", 5, **settings)
