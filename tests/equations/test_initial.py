import numpy as np
import pytest

from wavecast.equations import initial
from wavecast.equations.grids import centres


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_sines_have_the_published_wavenumbers_windows_and_signs(rng):
    x = np.arange(256) / 256 * 1023 / 1024  # one period
    u = np.array([initial.sines(rng, (0, 1), highest=4, window_chance=0.1)(x) for _ in range(3000)])
    windowed = abs(u[:, (x < 0.04) | (x > 0.65)]).max(1) < 1e-4
    rectified = (u.min(1) >= 0) | (u.max(1) <= 0)
    assert windowed.mean() == pytest.approx(0.1, abs=0.02)
    assert rectified[~windowed].mean() == pytest.approx(0.1, abs=0.02)
    assert (u[rectified].sum(1) > 0).mean() == pytest.approx(0.5, abs=0.1)
    amplitudes = abs(np.fft.rfft(u[~windowed & ~rectified])) / 128
    present = amplitudes > 1e-9
    # Of the 16 pairs, 6 hold each of 1 to 4 once, and one more gives each of 2, 4, 6 and 8.
    assert 16 * present.mean(0)[:9] == pytest.approx([0, 6, 7, 6, 7, 0, 1, 0, 1], abs=0.5)
    assert not present[:, 9:].any()
    assert amplitudes[present].mean() == pytest.approx(0.5, abs=0.02)


def test_a_gas_has_log_uniform_floors_and_spans(rng):
    states = np.array([initial.gas(rng, centres(128, (-1, 1)), (-1, 1)) for _ in range(500)])
    for values in (states[:, 0], states[:, 2] / 10):
        for exponents in np.log10([values.min(1), np.ptp(values, axis=1)]):
            assert np.quantile(exponents, [0, 0.5, 1]) == pytest.approx([0, 0.5, 1], abs=0.07)


def test_the_gaussian_line_has_its_covariances_eigenvalues(rng):
    u = np.array([initial.gaussian_line(rng, 32) for _ in range(4000)])
    power = (abs(np.fft.rfft(u, norm="forward")) ** 2).mean(0)
    assert power[0] < 1e-30
    assert power[1:16] == pytest.approx(
        625 / (4 * np.pi**2 * np.arange(1, 16) ** 2 + 25) ** 2, 0.06
    )


def test_the_gaussian_torus_has_its_covariances_eigenvalues(rng):
    w = np.array([initial.gaussian_torus(rng) for _ in range(60)])
    power = (abs(np.fft.fft2(w, norm="forward")) ** 2).mean(0)
    k = np.fft.fftfreq(256, 1 / 256)
    ratio = power / (2 * 7**3 * (4 * np.pi**2 * (k[:, None] ** 2 + k**2) + 49) ** -2.5)
    assert power[0, 0] < 1e-30
    assert ratio.mean() == pytest.approx(1, abs=0.005)
    assert ratio[:3, 1:4].mean() == pytest.approx(1, abs=0.15)


def test_the_threshold_is_the_mean_of_many_samples_bumps(rng):
    mean = np.mean([initial.bumps(rng, centres(16)) for _ in range(10_000)])
    assert initial.mean_of_bumps() == pytest.approx(mean, rel=0.01)


def test_darcys_start_is_a_level_with_small_ripples(rng):
    u = np.array([initial.rippled_level(rng, centres(32)) for _ in range(400)])
    levels = np.median(u, axis=(1, 2))
    assert np.quantile(levels, [0, 0.5, 1]) == pytest.approx([0.1, 5, 10], abs=0.5)
    assert (np.ptp(u[:, 0], axis=1) < 1e-5).mean() == pytest.approx(0.5, abs=0.08)  # windowed
    assert abs(u - levels[:, None, None]).mean((1, 2)).max() == pytest.approx(0.5, abs=0.02)
