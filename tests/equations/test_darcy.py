import numpy as np
import pytest
from scipy import linalg

from wavecast.equations import sample_solutions
from wavecast.equations.darcy import solve_darcy
from wavecast.equations.grids import centres


@pytest.mark.parametrize(("boundary", "order", "bound"), [("wall", 2, 2e-4), ("ghost", 1, 6e-2)])
def test_manufactured_solution(boundary, order, bound, relative, orders):
    def error(cells):
        x, y, pi = centres(cells)[:, None], centres(cells), np.pi
        a, u = 1 + x + 2 * y**2, np.sin(pi * x) * np.sin(2 * pi * y)
        u_x = pi * np.cos(pi * x) * np.sin(2 * pi * y)
        u_y = 2 * pi * np.sin(pi * x) * np.cos(2 * pi * y)
        source = 5 * pi**2 * a * u - u_x - 4 * y * u_y
        return relative(solve_darcy(a, source, boundary=boundary), u)

    errors = [error(cells) for cells in (32, 64, 128)]
    assert orders(errors) == pytest.approx(order, abs=0.1)
    assert errors[-1] < bound


@pytest.mark.parametrize("time", [0.01, 0.2, 1.75])
def test_the_transient_is_the_matrix_exponential(time, relative):
    n, rng = 12, np.random.default_rng(0)
    a, u0 = rng.choice([0.1, 1.0], (n, n)), 5 + rng.standard_normal((n, n))
    matrix = np.zeros((n, n, n, n))
    for i, j in np.ndindex(n, n):
        for k, m in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            is_inside = 0 <= k < n and 0 <= m < n
            face = n**2 * ((a[i, j] + a[k, m]) / 2 if is_inside else a[i, j])
            matrix[i, j, i, j] += face
            if is_inside:
                matrix[i, j, k, m] = -face
    matrix = matrix.reshape(n * n, -1)
    steady = np.linalg.solve(matrix, np.full(n * n, 0.1))
    exact = steady + linalg.expm(-time * matrix) @ (u0.ravel() - steady)
    found = solve_darcy(a, 0.1, boundary="ghost", transient=(u0, time))
    assert relative(found.ravel(), exact) < 1e-6


def test_a_single_mode_decays_at_its_rate(relative):
    mode = np.outer(*2 * [np.sin(np.pi * centres(32))])
    found = solve_darcy(np.ones((32, 32)), 0.0, boundary="wall", transient=(mode, 0.1))
    assert relative(found, np.exp(-0.2 * np.pi**2) * mode) < 2e-3


def test_by_default_some_of_the_start_is_left(relative):
    def draw(**settings):
        return sample_solutions("darcy_2d", 20, cells=16, points=16, **settings).arrays

    published, late, steady = draw(), draw(time=30), draw(time="steady")
    np.testing.assert_array_equal(published["a"], steady["a"])
    assert relative(late["u"], steady["u"]) < 1e-6 < 0.1 < relative(published["u"], steady["u"])


def test_too_early_a_time_is_refused():
    with pytest.raises(ValueError, match="Raise time"):
        sample_solutions("darcy_2d", 1, time=1e-4)
