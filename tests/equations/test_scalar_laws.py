import numpy as np
import pytest

from wavecast.equations import sample_solutions
from wavecast.equations.grids import centres
from wavecast.equations.scalar_laws import solve_scalar_law


@pytest.mark.parametrize("speed", [0.4, -0.4])
def test_advection_converges_to_the_shift_at_second_order(speed, orders):
    def error(cells):
        x = centres(cells)
        (u,) = solve_scalar_law(np.sin(2 * np.pi * x), [2.0], speed=speed)
        return abs(u - np.sin(2 * np.pi * (x - 2 * speed))).mean()

    errors = [error(cells) for cells in (256, 512, 1024)]
    assert orders(errors) == pytest.approx(2, abs=0.2)
    assert errors[-1] < 4e-6


@pytest.mark.parametrize("domain", [(0, 1), (-1, 1)])
def test_the_exact_scheme_shifts_by_whole_cells_and_upwind_is_close(domain, relative):
    settings = {"times": [0, 0.625 * (domain[1] - domain[0])], "domain": domain}
    exact = sample_solutions("advection_1d", 8, scheme="exact", **settings).arrays["u"]
    np.testing.assert_allclose(exact[:, 1], np.roll(exact[:, 0], 256, axis=1), atol=1e-6)
    upwind = sample_solutions("advection_1d", 8, **settings).arrays["u"]
    assert 1e-5 < relative(upwind, exact) < 5e-3


@pytest.mark.parametrize(
    ("viscosity", "grids", "bound"),
    [(0.01, (256, 512, 1024), 3e-5), (1e-3 / np.pi, (1024, 2048, 4096), 2e-4)],
)
def test_burgers_converges_to_cole_hopf(viscosity, grids, bound, burgers_on_the_line, orders):
    def error(cells):
        x = centres(cells)
        (u,) = solve_scalar_law(0.3 + np.sin(2 * np.pi * x), [0.5], viscosity=viscosity)
        return abs(u - burgers_on_the_line(x, 0.5, viscosity, level=0.3)).mean()

    errors = [error(cells) for cells in grids]
    assert orders(errors) == pytest.approx(2, abs=0.4)
    assert errors[-1] < bound


def test_burgers_keeps_its_mean_and_makes_no_new_extreme():
    u = sample_solutions("burgers_1d_nu1e-3", 20).arrays["u"]
    assert np.ptp(u.mean(2, dtype=float), axis=1).max() < 1e-7
    assert np.diff(u.max(2)).max() < 1e-4 and np.diff(u.min(2)).min() > -1e-4


def test_the_default_viscosity_is_divided_by_pi():
    u = sample_solutions("burgers_1d_nu1e-3", 1, times=[0, 2]).arrays["u"][0]
    (expected,) = solve_scalar_law(u[0], [2.0], viscosity=0.001 / np.pi)
    np.testing.assert_allclose(u[1], expected, atol=1e-5)


def test_a_run_that_would_not_end_is_refused():
    with pytest.raises(ValueError, match="sample 3.*steps.*Lower cells, speed or viscosity"):
        sample_solutions("burgers_1d_nu1e-3", 1, start=3, viscosity=1e6)


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf])
def test_a_value_that_is_not_finite_stops_the_run(bad):
    u0 = np.ones(64)
    u0[37] = bad
    with pytest.raises(ValueError, match="broke down"):
        solve_scalar_law(u0, [0.1])
