import numpy as np
import pytest
import torch

from wavecast.equations.torus import Torus

TORUS = Torus(32, torch.float64, torch.device("cpu"))
X, Y = np.meshgrid(*2 * [2 * np.pi * np.arange(32) / 32], indexing="ij")


def spectrum(values):
    return TORUS.fitted(torch.fft.rfft2(torch.from_numpy(values), norm="forward"))


def advanced(start, forcing, duration, viscosity, longest_step):
    w = TORUS.advance(spectrum(start), spectrum(forcing), duration, viscosity, longest_step)
    return TORUS.values(w, 32).numpy()


def test_taylor_green_vortices_decay_exactly(relative):
    start = np.cos(X) * np.cos(Y)
    (found,) = advanced(start[None], 0 * X, 5.0, 1e-3, 0.05)
    assert relative(found, np.exp(-8 * np.pi**2 * 1e-3 * 5) * start) < 1e-13


def test_a_manufactured_steady_flow_is_kept_to_fourth_order(relative, orders):
    """Taylor–Green's u·∇ω is zero. This one's is not, and the forcing balances it."""
    w = np.sin(X) + np.cos(2 * Y)
    u, v = -np.sin(2 * Y) / (4 * np.pi), -np.cos(X) / (2 * np.pi)
    carried = 2 * np.pi * (u * np.cos(X) - 2 * v * np.sin(2 * Y))
    forcing = carried + 0.01 * 4 * np.pi**2 * (np.sin(X) + 4 * np.cos(2 * Y))
    errors = [relative(advanced(w[None], forcing, 1.0, 0.01, 1 / n)[0], w) for n in (8, 16, 32)]
    assert orders(errors) == pytest.approx(4, abs=0.1)
    assert errors[-1] < 1e-7


def test_without_viscosity_a_rough_flow_keeps_its_enstrophy():
    start = TORUS.values(spectrum(np.random.default_rng(0).standard_normal((1, 32, 32))), 32)
    found = advanced(start.numpy(), 0 * X, 5.0, 0.0, 0.02)
    assert np.linalg.norm(found) == pytest.approx(float(start.norm()), rel=1e-7)


def test_each_sample_of_a_batch_takes_its_own_stable_steps():
    start = np.array([1, 30])[:, None, None] * (np.sin(X) + np.cos(2 * Y + X))
    together = advanced(start, 0 * X, 0.5, 1e-3, 0.25)
    for found, alone in zip(together, start, strict=True):
        np.testing.assert_allclose(
            found, advanced(alone[None], 0 * X, 0.5, 1e-3, 0.25)[0], atol=1e-9
        )
        assert np.linalg.norm(found) < np.linalg.norm(alone)


@pytest.mark.parametrize("points", [5, 16, 21, 50])
def test_values_are_the_series_at_any_points(points):
    def wave(x, y):
        return np.sin(10 * x - 3 * y) + np.cos(x + 10 * y)

    x = 2 * np.pi * np.arange(points) / points
    found = TORUS.values(spectrum(wave(X, Y)), points)
    np.testing.assert_allclose(found, wave(x[:, None], x), atol=1e-12)


def test_a_step_keeps_every_tensor_on_the_chosen_device():
    """Torch refuses to mix its meta device with the CPU, as it does a GPU."""
    torus = Torus(32, torch.float32, torch.device("meta"))
    w = torus.fitted(spectrum(np.stack([X, Y])))
    remaining = torch.ones((2, 1, 1), dtype=torch.float64, device="meta")
    w, dt = torus._step(w, w[0], 1e-3, remaining, 0.05)
    assert all(part.is_meta for part in (dt, torus.values(w, 16), torus.tail_share(w)))
