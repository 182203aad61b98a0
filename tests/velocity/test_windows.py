import itertools
from collections import Counter

import numpy as np
import pytest
import xarray as xr

from wavecast.velocity.windows import Windows, places


def model_of(values, spacing):
    return xr.DataArray(values, attrs={"spacing": spacing, "source": "a.segy"})


def corners_of(windows, samples, seed=0):
    return [place[1:3] for place in places([windows], samples, seed, ["a"], mirror=False)]


def plane(x, z):
    return 1500 + 0.1 * x + 0.7 * z


@pytest.mark.parametrize("seed", range(6))
def test_a_window_has_its_true_size_and_place(seed):
    rng = np.random.default_rng(seed)
    (dx, dz), extent = rng.uniform(3, 40, 2), rng.uniform(200, 500, 2).tolist()
    values = plane(dx * np.arange(300), dz * np.arange(200)[:, None])
    windows = Windows(model_of(values, (dx, dz)), extent)
    corners = corners_of(windows, range(5), seed)
    x, z = np.linspace(0, extent[0], 31), np.linspace(0, extent[1], 23)[:, None]
    for (column, row), speed in zip(corners, windows.cut(corners, (23, 31)), strict=True):
        # Interpolation and means keep a plane, but an edge node has only half a cell.
        expected = plane(column * dx + x, row * dz + z)
        np.testing.assert_allclose(speed[1:-1, 1:-1], expected[1:-1, 1:-1], rtol=1e-6)
        np.testing.assert_allclose(speed, expected, atol=(0.1 * x[1] + 0.7 * z[1, 0]) / 7)


def test_at_equal_spacing_a_window_is_a_crop_and_none_repeats(speed):
    windows = Windows(model_of(speed, (10, 5)), (30, 10))
    corners = corners_of(windows, range(len(windows)))
    assert sorted(corners) == [(column, row) for column in range(4) for row in range(3)]
    assert corners_of(windows, range(7, 9)) == corners[7:9]
    for (column, row), window in zip(corners, windows.cut(corners, (3, 4)), strict=True):
        np.testing.assert_array_equal(window, speed[row : row + 3, column : column + 4])


def test_windows_cover_the_model_evenly():
    windows = Windows(model_of(np.full((409, 1009), 2000.0), (10, 10)), (90, 90))
    columns, rows = np.transpose(corners_of(windows, range(100)))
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
    assert sorted(top.corners(0, [])) == [(3, 0), (4, 0)]
    assert top.speed_range() == (speed[:3, 3:].min(), speed[:3, 3:].max())
    assert len(Windows(model, (60, 25), z_range=(0, 25))) == 1  # which ends between nodes
    with pytest.raises(ValueError, match="x_range is"):
        Windows(model, (10, 10), x_range=(100, 200))


@pytest.mark.parametrize("seed", range(20))
def test_strips_share_no_node_keep_their_gap_and_waste_no_place(seed):
    rng = np.random.default_rng(seed)
    dx, width, gap = rng.uniform(3, 20), rng.uniform(30, 90), rng.choice([0, rng.uniform(0, 80)])
    windows = Windows(model_of(np.full((3, 400), 2000.0), (dx, 10)), (width, 20))
    shares = rng.uniform(0.1, 1, 3)
    strips = windows.strips(shares, gap)
    spans = [(dx * strip.columns[0], dx * strip.columns[1] + width) for strip in strips]
    for (_, end), (start, _) in itertools.pairwise(spans):
        # Interpolation reads the node past a window's end.
        distance = start - dx * np.ceil(end / dx)
        assert max(gap, dx) - 1e-9 <= distance < max(gap, 1e-6) + dx
    assert spans[0][0] == 0 and 398 * dx < spans[-1][1] <= 399 * dx
    counts = np.array([len(strip) - 1 for strip in strips])
    assert abs(counts - counts.sum() * shares / shares.sum()).max() <= 1


def test_the_narrowest_model_gives_each_strip_one_window():
    def strips(columns):
        return Windows(model_of(np.ones((3, columns)), (10, 10)), (30, 20)).strips([8, 1, 1])

    assert [strip.columns for strip in strips(12)] == [[0, 0], [4, 4], [8, 8]]
    with pytest.raises(ValueError, match="need 110 m, but a.segy gives 100 m"):
        strips(11)


def test_models_take_turns_by_area_whatever_their_spacing_until_each_runs_out():
    fine = Windows(model_of(np.ones((21, 41)), (5, 5)), (50, 50))
    coarse = Windows(model_of(np.ones((11, 61)), (10, 10)), (50, 50))  # three times the area
    total = 2 * (len(fine) + len(coarse))
    every = places([fine, coarse], range(total), 0, [], mirror=True)
    assert len(set(every)) == total
    first = Counter((place.model, place.mirrored) for place in every[:80])
    assert first == {(0, False): 10, (0, True): 10, (1, False): 30, (1, True): 30}
    with pytest.raises(ValueError, match=f"only {total:,} distinct"):
        places([fine, coarse], range(total + 1), 0, [], mirror=True)
