import numpy as np
import pytest

from wavecast import grid

SIZES = [(128, 64), (9, 5), (50, 7), (3, 2), (16, 16), (10, 23)]


def nodes(count):
    return np.linspace(0, 1, count)


def test_halving_by_means_averages_each_two_by_two_block():
    field = np.random.default_rng(0).random((128, 32))
    halved = (
        grid.reduction_matrix(128, 64, "mean") @ field @ grid.reduction_matrix(32, 16, "mean").T
    )
    np.testing.assert_allclose(halved, field.reshape(64, 2, 16, 2).mean(axis=(1, 3)))


def test_means_split_a_shared_value():
    np.testing.assert_allclose(grid.block_means(3, 2) * 3, [[2, 1, 0], [0, 1, 2]])


@pytest.mark.parametrize(("old", "new"), SIZES)
def test_point_samples_interpolate_linearly(old, new):
    values = np.random.default_rng(old).random(old)
    expected = np.interp(nodes(new), nodes(old), values)
    np.testing.assert_allclose(grid.reduction_matrix(old, new, "point") @ values, expected)


@pytest.mark.parametrize(("old", "new"), SIZES)
def test_the_l2_projection_is_the_least_squares_fit(old, new):
    values = np.random.default_rng(old).random(old)
    dense = (np.arange(20_000) + 0.5) / 20_000
    hats = np.stack([np.interp(dense, nodes(new), unit) for unit in np.eye(new)], axis=1)
    fit = np.linalg.lstsq(hats, np.interp(dense, nodes(old), values))[0]
    # The midpoint rule has over 150 points a cell, so it errs by about 1/150².
    np.testing.assert_allclose(grid.reduction_matrix(old, new, "l2") @ values, fit, atol=1e-4)


@pytest.mark.parametrize("method", grid.REDUCTIONS)
def test_reductions_keep_constants_and_leave_an_equal_grid_alone(method):
    for old, new in np.random.default_rng(1).integers(2, 200, (30, 2)):
        np.testing.assert_allclose(grid.reduction_matrix(old, new, method).sum(axis=1), 1)
        np.testing.assert_allclose(grid.reduction_matrix(old, old, method), np.eye(old), atol=1e-12)


def test_resampling_undoes_a_refinement_and_does_not_alias():
    there_and_back = grid.resampling_matrix(46, 16) @ grid.resampling_matrix(16, 46)
    np.testing.assert_allclose(there_and_back, np.eye(16), atol=1e-12)
    zigzag = (-1.0) ** np.arange(161)  # every point sample of it is +1
    assert abs(grid.resampling_matrix(161, 17) @ zigzag).max() < 0.02


def test_splines_are_exact_for_polynomials_of_their_degree():
    points = np.random.default_rng(2).random(20)
    quintic = np.polynomial.Polynomial([1, -2, 3, 5, -7, 4])
    values = grid.interpolation_matrix(12, points, 5) @ quintic(nodes(12))
    np.testing.assert_allclose(values, quintic(points))
    np.testing.assert_allclose(grid.interpolation_matrix(2, [0.25], 5), [[0.75, 0.25]])


def test_an_unknown_reduction_lists_the_choices():
    with pytest.raises(ValueError, match="'average'.*mean, point, l2"):
        grid.reduction_matrix(8, 4, "average")


@pytest.mark.parametrize("method", grid.REDUCTIONS)
def test_restoring_undoes_a_reduction_of_a_smooth_field(method):
    wave = np.sin(20 * np.linspace(0, 1, 128) + 1)
    reduced = grid.reduction_matrix(128, 64, method) @ wave
    # Taken as values at the nodes, block means would be off by 0.08 at the ends.
    assert abs(grid.restoring_matrix(128, 64, method) @ reduced - wave).max() < 2e-3
