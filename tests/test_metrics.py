import numpy as np
import pytest
import torch

from wavecast.metrics import (
    ErrorSpectrum,
    boundary_error,
    far_error,
    relative_error,
    wavefield_errors,
)


def test_each_sample_is_measured_against_its_own_norm():
    truth = torch.tensor([[3.0, 4.0], [0.0, 100.0]])
    prediction = torch.tensor([[3.0, 5.0], [6.0, 108.0]])
    assert relative_error(prediction, truth).tolist() == pytest.approx([1 / 5, 10 / 100])
    assert relative_error(prediction, truth, torch.inf).tolist() == pytest.approx([1 / 4, 8 / 100])


def test_a_phase_shift_counts_in_every_error_but_the_magnitude():
    truth = torch.randn(3, 2, 5, 4, dtype=torch.complex128, generator=torch.manual_seed(0))
    errors = wavefield_errors(1j * truth, truth)
    assert errors["rel_l2"].tolist() == pytest.approx([2**0.5] * 3)
    assert errors["rel_max"].tolist() == pytest.approx([2**0.5] * 3)
    assert errors["rel_magnitude"].tolist() == pytest.approx([0] * 3, abs=1e-15)


def test_shapes_are_never_broadcast():
    with pytest.raises(ValueError, match=r"\(2, 1, 4\).*\(2, 2, 4\)"):
        relative_error(torch.ones(2, 1, 4), torch.ones(2, 2, 4))


def test_the_far_error_ignores_the_nearer_half():
    truth = torch.tensor([[100.0, 3.0, 50.0, 4.0, 0.0]])
    prediction = torch.tensor([[0.0, 3.0, 0.0, 4.0, 1.0]])
    distances = torch.tensor([1.0, 30.0, 2.0, 40.0, 50.0])
    assert far_error(prediction, truth, distances).tolist() == pytest.approx([1 / 5])


def test_the_boundary_error_counts_each_outer_point_once_at_any_resolution():
    for points in (8, 1024):
        error = torch.full((1, points), 100.0)
        error[0, 0], error[0, -1] = 3, 4
        assert boundary_error(error, 0 * error).item() == pytest.approx(12.5**0.5)
    error = torch.zeros(1, 4, 5)
    error[0, 0, 0], error[0, 2, 2] = 7, 100
    assert boundary_error(error, 0 * error).item() == pytest.approx(7 / 14**0.5)


def spectrum_of(*blocks):
    spectrum = ErrorSpectrum()
    for error in blocks:
        spectrum.add(error, torch.zeros_like(error))
    return spectrum.errors()


@pytest.mark.parametrize("points", [64, 1024])
def test_a_cosine_puts_half_its_amplitude_in_its_own_band(points):
    x = torch.arange(points, dtype=torch.float64) / points
    errors = spectrum_of((6 * torch.cos(2 * torch.pi * 5 * x) + 2)[None])
    assert errors == pytest.approx({"frmse_low": 2 / 4, "frmse_mid": 3 / 8, "frmse_high": 0})


def test_the_spectrum_pools_samples_before_the_root_however_they_are_batched():
    error = torch.tensor([3.0, 4.0, 0.0])[:, None].expand(3, 32)
    for blocks in ([error], error.split(2)):
        assert spectrum_of(*blocks)["frmse_low"] == pytest.approx((25 / 3) ** 0.5 / 4)


def test_the_spectrum_of_a_plane_sums_over_shells():
    error = np.random.default_rng(0).normal(size=(3, 32, 40))
    power = abs(np.fft.fft2(error)) ** 2
    shells = np.zeros(16)
    for i, j in np.ndindex(16, 16):
        if (k := int(np.hypot(i, j))) < 16:
            shells[k] += power[:, i, j].mean()
    expected = [band.mean() for band in np.split(np.sqrt(shells) / (32 * 40), [4, 12])]
    assert list(spectrum_of(torch.tensor(error)).values()) == pytest.approx(expected)


def test_a_band_that_the_grid_lacks_has_no_error():
    assert np.isnan(spectrum_of(torch.ones(1, 16))["frmse_high"])
