import mpmath
import numpy as np
import pytest

from wavecast.fields.matern import Matern, spectra


@pytest.mark.parametrize("smoothness", [1e-6, 0.01, 0.5, 1.0, 1.3, 3.5, 40.0, 300.0])
@pytest.mark.parametrize("cells", [0.7, 12.7, 3000.0])
def test_mixture_matches_the_bessel_formula_in_high_precision(smoothness, cells):
    lags = [1, 2, 9]
    with mpmath.workdps(40):
        nu = mpmath.mpf(smoothness)
        arguments = [2 * mpmath.sqrt(nu) * lag / cells for lag in lags]
        scale = 2 ** (1 - nu) / mpmath.gamma(nu)
        exact = [float(1 - scale * s**nu * mpmath.besselk(nu, s)) for s in arguments]
    ours = Matern.of(smoothness, 1.0, cells).variogram((1, 10))[0, lags]
    np.testing.assert_allclose(ours, exact, rtol=1e-6)


@pytest.mark.parametrize("smoothness", [1e8, 1e300])
def test_huge_smoothness_gives_the_gaussian_covariance(smoothness):
    z, x = np.indices((9, 12))
    expected = 1 - np.exp(-((z / 3) ** 2) - (x / 5) ** 2)
    np.testing.assert_allclose(Matern.of(smoothness, 3, 5).variogram((9, 12)), expected, rtol=1e-6)


def test_spectra_are_those_of_gaussians_summed_over_their_images():
    widths, period = np.array([0.01, 0.3, 0.59, 0.61, 2.0, 30.0]), 16
    lags = np.arange(period) + period * np.arange(-20, 21)[:, None]
    periodic = np.exp(-((lags / widths[:, None, None]) ** 2)).sum(axis=1)
    ours = spectra(widths, period)
    np.testing.assert_allclose(ours, np.fft.rfft(periodic).real / period, atol=1e-14)
    assert (ours > 0).all()
