import numpy as np
import pytest
import xarray as xr

from wavecast.velocity.windows import Windows


def model_of(values, spacing):
    return xr.DataArray(values, attrs={"spacing": spacing, "source": "a.segy"})


def plane(x, z):
    return 1500 + 0.1 * x + 0.7 * z


@pytest.mark.parametrize("seed", range(6))
def test_a_window_has_its_true_size_and_place(seed):
    rng = np.random.default_rng(seed)
    (dx, dz), extent = rng.uniform(3, 40, 2), rng.uniform(200, 500, 2).tolist()
    values = plane(dx * np.arange(300), dz * np.arange(200)[:, None])
    windows = Windows(model_of(values, (dx, dz)), extent)
    corners = windows.corners(range(5), seed, ["a"])
    x, z = np.linspace(0, extent[0], 31), np.linspace(0, extent[1], 23)[:, None]
    for (column, row), speed in zip(corners, windows.cut(corners, (23, 31)), strict=True):
        # Interpolation and means keep a plane, but an edge node has only half a cell.
        expected = plane(column * dx + x, row * dz + z)
        np.testing.assert_allclose(speed[1:-1, 1:-1], expected[1:-1, 1:-1], rtol=1e-6)
        np.testing.assert_allclose(speed, expected, atol=(0.1 * x[1] + 0.7 * z[1, 0]) / 7)


def test_at_equal_spacing_a_window_is_a_crop_and_none_repeats(speed):
    windows = Windows(model_of(speed, (10, 5)), (30, 10))
    corners = windows.corners(range(len(windows)), 0, [])
    assert sorted(corners) == [(column, row) for column in range(4) for row in range(3)]
    assert windows.corners(range(7, 9), 0, []) == corners[7:9]
    for (column, row), window in zip(corners, windows.cut(corners, (3, 4)), strict=True):
        np.testing.assert_array_equal(window, speed[row : row + 3, column : column + 4])


def test_windows_cover_the_model_evenly():
    windows = Windows(model_of(np.full((409, 1009), 2000.0), (10, 10)), (90, 90))
    columns, rows = np.transpose(windows.corners(range(100), 0, []))
    counts = np.histogram2d(columns, rows, (5, 2), [(0, 1000), (0, 400)])[0]
    assert abs(counts - 10).max() <= 2  # independent draws would stray by 3 on average


def test_thin_beds_do_not_alias():
    beds = np.resize([1500.0, 2500.0], 41)[:, None] * np.ones(3)
    windows = Windows(model_of(beds, (5, 5)), (10, 200))
    np.testing.assert_allclose(windows.cut([(0, 0)], (21, 3))[0, 1:-1], 2000)


def test_scaling_and_ranges_are_on_request(speed):
    model = model_of(speed, (10, 10))
    with pytest.raises(ValueError, match="1270 × 1270 m does not fit in the 60 × 40 m"):
        Windows(model, (1270, 1270))
    whole = Windows(model, (1270, 1270), "whole")
    assert len(whole) == 1
    np.testing.assert_array_equal(whole.cut([(0, 0)], (9, 13))[0, ::2, ::2], speed)
    top = Windows(model, (1270, 1270), (20, 20), x_range=(25, 999), z_range=(0, 20))
    assert sorted(top.corners(range(2), 0, [])) == [(3, 0), (4, 0)]
    assert top.slowest() == speed[:3, 3:].min()
    assert len(Windows(model, (60, 25), z_range=(0, 25))) == 1  # which ends between nodes
    with pytest.raises(ValueError, match="x_range is"):
        Windows(model, (10, 10), x_range=(100, 200))
