import numpy as np
import pytest

from wavecast.equations import sample_solutions
from wavecast.equations.euler import solve_euler
from wavecast.equations.grids import centres


def sod_start(cells):
    return np.where(centres(cells) < 0.5, [[1.0], [0.0], [1.0]], [[0.125], [0.0], [0.1]])


def sod(speed):
    """Sod's tube for γ = 1.4 at (x − ½) / t, from its well-known middle pressure and velocity."""
    p, u, c = 0.303130, 0.927453, np.sqrt(1.4)
    shocked = 0.125 * (10 * p + 1 / 6) / (10 * p / 6 + 1)
    fan = np.clip((c + speed) / 1.2, 0, u)
    sound = 1 - 0.2 * fan / c
    regions = [speed < u, speed < u * shocked / (shocked - 0.125)]
    return np.array(
        [
            np.select(regions, [sound**5, shocked], 0.125),
            np.select(regions, [fan, u], 0.0),
            np.select(regions, [sound**7, p], 0.1),
        ]
    )


def test_sod_tube_converges_at_first_order_as_shocks_allow(orders):
    def error(cells):
        found = solve_euler(sod_start(cells), [0.2], gamma=1.4)[:, 0]
        return abs(found - sod((centres(cells) - 0.5) / 0.2)).mean()

    errors = [error(cells) for cells in (256, 512, 1024, 2048)]
    assert orders(errors).mean() == pytest.approx(1, abs=0.2)
    assert errors[2] < 6e-4


@pytest.mark.parametrize("drift", [0.0, 2.0, -2.0])  # subsonic, and supersonic each way
def test_a_smooth_simple_wave_converges_at_second_order(drift, orders):
    def wave(x, t):
        u = np.zeros_like(x)
        for _ in range(60):  # u is constant along x = (u + c) t, with c = 1 + u / 3
            u = 0.1 * np.exp(-(((x - 0.5 - (drift + 1 + 4 * u / 3) * t) / 0.06) ** 2))
        return np.array([(1 + u / 3) ** 3, drift + u, 0.6 * (1 + u / 3) ** 5])

    def error(cells):
        x = centres(cells)
        return abs(solve_euler(wave(x, 0), [0.08])[:, 0] - wave(x, 0.08)).mean()

    errors = [error(cells) for cells in (256, 512, 1024)]
    assert orders(errors) == pytest.approx(2, abs=0.25)
    assert errors[-1] < 3e-6


def test_a_shock_leaves_through_the_open_end():
    found = solve_euler(sod_start(512), [0.35], gamma=1.4)[:, 0]
    # A wall would reflect it whole; copying the last cell reflects a few percent.
    np.testing.assert_allclose(found[:, -20], sod((centres(512) - 0.5) / 0.35)[:, -20], rtol=0.04)


def test_samples_solve_the_equations_on_the_stated_domain(relative):
    samples = sample_solutions("ns_1d", 4, times=[0.0099, 0.01, 0.0101])
    rho, u, p = (values.astype(float) for values in samples.arrays.values())
    energy = 1.5 * p + rho * u**2 / 2
    for held, flux in ((rho, rho * u), (rho * u, rho * u**2 + p), (energy, (energy + p) * u)):
        outflow = np.gradient(flux[:, 1], samples.coordinates["x"], axis=1)
        change = (held[:, 2] - held[:, 0]) / 2e-4
        assert relative(change[:, 4:-4], -outflow[:, 4:-4]) < 0.15  # differences across steep edges


def test_negative_pressure_is_refused():
    start = sod_start(64)
    start[2, 40] = -1
    with pytest.raises(ValueError, match="broke down.*above zero"):
        solve_euler(start, [0.1])
