import numpy as np
import pytest

from wavecast.models.born.axis import axis

LENGTH = 1270.0


@pytest.mark.parametrize("free_start", [False, True])
def test_eigenvalues_are_the_laplacians_down_to_four_nodes_a_wavelength(free_start):
    values, _ = axis(64, LENGTH, free_start=free_start).modes()
    exact = (np.arange(32) + free_start / 2) * np.pi / LENGTH
    assert values[:32] == pytest.approx(exact**2, rel=1e-4, abs=1e-12)


def test_mirrored_modes_are_the_same_modes_sorted_by_parity():
    x = axis(24, LENGTH, free_start=False)
    values, modes = x.mirrored_modes()
    assert np.sort(values) == pytest.approx(x.modes()[0], abs=1e-12)
    assert modes.T * x.weights @ modes == pytest.approx(np.eye(24), abs=1e-10)
    assert modes[::-1] == pytest.approx(modes * np.repeat([1, -1], 12))


def test_the_basis_interpolates_a_wave_and_vanishes_on_the_free_surface():
    z, at = axis(64, LENGTH, free_start=True), np.linspace(0, LENGTH, 301)
    wave = z.values(at) @ np.sin(0.06 * z.positions)
    assert wave == pytest.approx(np.sin(0.06 * at), abs=2e-3)
    assert wave[0] == 0
