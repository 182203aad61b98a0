import re
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.interpolate import RegularGridInterpolator

import wavecast
from wavecast.cli import main
from wavecast.prediction import FieldSurrogate

pytestmark = pytest.mark.filterwarnings("ignore:This lies outside")

SPEED = wavecast.sample_speeds(1, seed=3)[0]
# 4 km of slow rock, with a medium of the training family from x = 1000 m, under 50 m of the same.
LINE = np.pad(SPEED, ((5, 10), (100, 173)), constant_values=1200)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("v.npy", SPEED)
    np.save("line.npy", LINE)
    return tmp_path


@pytest.fixture
def run(capsys):
    def output(line):
        main(["predict", *line.split()])
        return "".join(capsys.readouterr())

    return output


@pytest.fixture(scope="module")
def born():
    return wavecast.load("born")


def number(after, text):
    return float(re.search(rf"{after} ([\d.e-]+\d)", text)[1])


def test_a_check_gives_the_true_field_its_error_and_both_times(run, born):
    said = run("born v.npy --spacing 10 --out p.npy --check")
    expected, estimate = born.predict(SPEED, spacing=10, return_estimate=True)
    true = wavecast.solve(SPEED, spacing=10, frequency=15, sources=[(610, 10)])
    np.testing.assert_allclose(np.load("p.npy"), expected, atol=1e-6, strict=True)
    np.testing.assert_allclose(np.load("p.solved.npy"), true, atol=1e-6)
    np.testing.assert_allclose(np.load("p.error.npy"), abs(expected - true), atol=1e-6)
    error = np.linalg.norm(expected - true) / np.linalg.norm(true)
    assert number("True relative error:", said) == pytest.approx(error, rel=0.06)
    assert number("Estimated relative error:", said) == pytest.approx(estimate[0], rel=0.06)
    assert number("Time:", said) > 0 and number("to predict,", said) > 0
    assert "Warning" not in said


def test_a_long_line_is_not_squeezed_unasked(run, born):
    with pytest.raises(SystemExit, match="4000 m wide.*--window 0:1270,0:1270.*--rescale"):
        run("born line.npy --spacing 10 --out p.npy")
    assert not Path("p.npy").exists()
    said = run("born line.npy --spacing 10 --frequency 7 --rescale --out p.npy")
    assert "Rescaled by 0.318 along x" in said and "speeds of 1200 m/s, outside" in said
    expected = born.predict(LINE, spacing=(1270 / 400, 1270 / 142), frequency=7)
    np.testing.assert_allclose(np.load("p.npy"), expected, atol=1e-6)


def test_a_window_keeps_the_models_coordinates(run, born):
    said = run("born line.npy --spacing 10 --window 1000:,50: --frequency 8,12 --out p.zarr")
    stored = xr.open_zarr("p.zarr", chunks=None)
    assert "Warning" not in said and "interpolated" not in said
    assert (stored.source_x, stored.source_z, stored.x[0], stored.z[0]) == (1610, 60, 1000, 50)
    expected, estimate = born.predict(SPEED, spacing=10, frequency=8, return_estimate=True)
    np.testing.assert_allclose(stored.pressure.sel(frequency=8), expected, atol=1e-6)
    np.testing.assert_allclose(stored.estimate.sel(frequency=8), estimate, rtol=1e-3)


def test_a_window_that_ends_between_nodes_is_interpolated_to_its_exact_size(run):
    assert "interpolated" in run("born v.npy --spacing 40,12.5 --window 333:,20: --out p.zarr")
    speed = xr.open_zarr("p.zarr", chunks=None).speed
    assert speed.x[[0, -1]].values == pytest.approx([333, 1603])
    assert speed.z[[0, -1]].values == pytest.approx([20, 1290])
    bilinear = RegularGridInterpolator((12.5 * np.arange(128), 40 * np.arange(128)), 1.0 * SPEED)
    points = tuple(np.meshgrid(speed.z, speed.x, indexing="ij"))
    np.testing.assert_allclose(speed, bilinear(points), rtol=1e-6)


def test_a_missed_tolerance_is_said(run):
    said = run("born v.npy --spacing 10 --frequency 7 --tolerance 9e-4 --out p.npy")
    assert "1 of 1 wavefields have an estimated error above the tolerance" in said


def test_a_run_without_an_estimate_says_so_and_refuses_in_the_models_coordinates(run, repository):
    job = f"{repository}/tests/training/released line.npy --spacing 10 --window 1000: --out p.npy"
    said = run(job)
    assert "has no estimate of its error" in said and "does not record its training" in said
    assert np.load("p.npy").shape == (1, 16, 16)
    for options, message in [
        ("--source 1020,10", r"\(1020, 10\) m.*nearest.*\(1070, 10\) m.*use wavecast solve"),
        ("--frequency 7,15", "--frequency is 7 Hz"),
        ("--tolerance 0.1", "--tolerance is for born"),
    ]:
        with pytest.raises(SystemExit, match=message):
            run(f"{job} {options}")


def test_a_sweeps_run_is_refused(run, monkeypatch):
    monkeypatch.setattr("wavecast.prediction.load", lambda *_, **__: object.__new__(FieldSurrogate))
    with pytest.raises(SystemExit, match="sweep's run.*from Python"):
        run("some/run v.npy --spacing 10 --out p.npy")


def test_a_check_does_not_overwrite_the_input(run):
    Path("v.npy").rename("p.error.npy")
    with pytest.raises(SystemExit, match="--check would overwrite the input"):
        run("born p.error.npy --spacing 10 --out p.npy --check")
