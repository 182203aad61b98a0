import numpy as np
import pytest
import torch

from wavecast.equations import sample_solutions
from wavecast.equations.initial import gaussian_torus
from wavecast.equations.reference import crank_nicolson
from wavecast.equations.vorticity import evolve, published_forcing

X, Y = np.meshgrid(*2 * [2 * np.pi * np.arange(64) / 64], indexing="ij")
FORCING = 0.1 * (np.sin(X + Y) + np.cos(X + Y))


def test_the_published_scheme_converges_to_a_sample(relative, orders):
    w = sample_solutions("ns_2d_nu1e-3", 1, times=[2, 4]).arrays["vorticity"][0]
    start, forcing = torch.from_numpy(w[0]).double(), torch.from_numpy(FORCING)
    errors = [
        relative(crank_nicolson(start, forcing, 2, 1e-3, dt).numpy(), w[1])
        for dt in (0.01, 0.005, 0.0025)
    ]
    assert orders(errors) == pytest.approx(1, abs=0.05)
    assert errors[-1] < 5e-4


def test_a_viscous_flow_settles_where_viscosity_balances_the_forcing(relative):
    w = sample_solutions("ns_2d_nu1e-3", 1, times=[1], viscosity=0.5).arrays["vorticity"]
    assert relative(w[0, 0], FORCING / (8 * np.pi**2 * 0.5)) < 1e-4


def test_time_zero_is_the_random_field_and_changes_no_later_frame():
    with_start = sample_solutions("ns_2d_nu1e-3", 1, times=[0, 1]).arrays["vorticity"][0]
    without = sample_solutions("ns_2d_nu1e-3", 1, times=[1]).arrays["vorticity"][0]
    np.testing.assert_allclose(with_start[1], without[0], atol=1e-6)
    assert 0.1 < with_start[0].std() < 0.6


def test_the_velocity_has_no_divergence_and_the_vorticity_for_its_curl():
    w = sample_solutions("ns_2d_nu1e-3", 1, times=[2]).arrays["vorticity"][0, 0]
    flow = sample_solutions("ns_2d_nu1e-3", 1, times=[2], field="velocity").arrays
    u, v = (np.fft.fft2(flow[name][0, 0]) for name in ("velocity_x", "velocity_y"))
    d = 2j * np.pi * np.fft.fftfreq(64, 1 / 64)
    np.testing.assert_allclose(np.fft.ifft2(d[:, None] * v - d * u), w, atol=1e-5)
    assert abs(np.fft.ifft2(d[:, None] * u + d * v)).max() < 1e-5


def test_each_sample_of_a_batch_is_refined_as_it_needs(relative):
    field = torch.from_numpy(gaussian_torus(np.random.default_rng(0))).float()
    start = torch.stack([torch.from_numpy(FORCING).float().repeat(4, 4) / 100, 6 * field])

    def run(start, tolerance):
        (states,) = evolve(start, published_forcing(), [2], 3e-4, 192, 0.05, tolerance)
        return [(torus.cells, torus.values(w, 64).numpy()) for torus, w in states]

    _, (cells, together) = both = run(start, 1e-3)
    ((cells_alone, alone),), ((finer, closer),) = run(start[1:], 1e-3), run(start[1:], 3e-5)
    assert both[0][0] <= 96 and 64 < cells == cells_alone < finer
    assert relative(together, alone) < 1e-5
    assert relative(together, closer) < 1e-3


def test_an_unresolved_flow_is_refused():
    with pytest.raises(ValueError, match="sample 0. 32² cells do not resolve.*Raise cells"):
        sample_solutions("ns_2d_nu1e-4", 1, cells=32)


def test_a_run_that_would_not_end_is_refused():
    with pytest.raises(ValueError, match="steps. End sooner"):
        sample_solutions("ns_2d_nu1e-4", 1, times=[1e9])


@pytest.mark.parametrize("device", ["gpu", "cuda:99", 0])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(ValueError, match="device is"):
        sample_solutions("ns_2d_nu1e-3", 1, device=device)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu(relative):
    cpu, gpu = (
        sample_solutions("ns_2d_nu1e-4", 3, times=[1, 10], device=device).arrays["vorticity"]
        for device in ("cpu", "cuda")
    )
    assert relative(gpu, cpu) < 1e-4
