import gzip
import subprocess
import sys

import numpy as np
import pytest

import wavecast
from wavecast.velocity import read_velocity


@pytest.fixture
def saved(tmp_path):
    def save(values):
        np.save(tmp_path / "model.npy", values)
        return tmp_path / "model.npy"

    return save


def test_the_result_can_be_solved_and_says_what_was_assumed(saved, speed, capsys):
    model = read_velocity(saved(speed / 1000), spacing=(12.5, 6.25))
    said = capsys.readouterr().err
    assert "km/s" in model.assumed and "each row is a depth" in model.assumed
    assert model.assumed in said and "dx = 12.5 m, dz = 6.25 m" in said
    job = {"frequency": 20, "sources": [(30, 10)]}
    labelled = wavecast.solve(model, spacing=model.spacing, **job)
    np.testing.assert_allclose(labelled, wavecast.solve(speed, spacing=(12.5, 6.25), **job), 1e-4)
    read_velocity(saved(speed), spacing=1, quiet=True)
    assert capsys.readouterr().err == ""


def test_reading_a_model_and_checking_it_do_not_wait_for_dask(saved, speed):
    script = (
        "import sys, wavecast; model = wavecast.read_velocity(sys.argv[1], spacing=10);"
        "wavecast.survey.checked_origin(model, (10, 10)); wavecast.survey.checked_speed(model);"
        "sys.exit('dask.array' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, saved(speed)], check=True)


def test_feet_are_read_only_when_named(saved, speed, reads, refuses):
    for units, factor in (("ft/s", 0.3048), ("kft/s", 304.8)):
        refuses(saved(speed / factor), "Give units", spacing=1)
        reads(saved(speed / factor), spacing=1, units=units)
    refuses(saved(1000 / speed), "Give units", spacing=1)  # slowness


def test_wrong_units_are_told_from_wrong_values(saved, speed, refuses):
    refuses(saved(speed), "faster than any solid.*give units m/s", spacing=1, units="km/s")
    refuses(saved(speed / 1000), "as m/s.*slower than.*give units km/s", spacing=1, units="m/s")
    speed[2, 3] = 5
    for values in (speed, speed / 1000):
        refuses(saved(values), r"1 of its 35 values are slower.*\[2, 3\]. Correct", spacing=1)


def test_zeros_are_water_only_on_request(saved, speed, reads, refuses):
    dry = speed / 1000
    dry[0], speed[0] = 0, 1490
    refuses(saved(dry), "7 of its 35 values are zero.*water_speed", spacing=1)
    assert "7 zeros are water" in reads(saved(dry), spacing=1, water_speed=1490).assumed


@pytest.mark.parametrize(("value", "message"), [(np.nan, "finite"), (-999, "positive")])
def test_a_gap_is_located(saved, speed, refuses, value, message):
    speed[2, 3] = value
    refuses(saved(speed), rf"\[2, 3\].*{message}", spacing=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spacing": None}, "Give spacing"),
        ({"spacing": -1}, "spacing must be"),
        ({"format": "sgy"}, "Did you mean segy"),
        ({"format": "segy"}, "truncated"),
        ({"units": "mph"}, "no speed"),
        ({"water_speed": 1.5}, "Give m/s"),
        ({"fastest": "z"}, "fastest is only for sep, rsf, raw"),
        ({"fastest": "y"}, "z or x"),
    ],
)
def test_a_bad_option_is_named(saved, speed, refuses, options, message):
    refuses(saved(speed), message, **{"spacing": 10} | options)


def test_what_is_no_model_is_named(tmp_path, saved, speed, refuses):
    refuses(tmp_path / "absent", "no such file")
    refuses(tmp_path, "no such file")
    refuses(saved(np.ones((2, 3, 4))), r"shape \(2, 3, 4\)")
    refuses(saved(speed + 0j), "not real numbers")
    refuses(saved(np.array([[{}]])), "no NumPy array of numbers")
    for content, message in ((b"", "empty"), (gzip.compress(b"1"), "Unpack")):
        (tmp_path / "model").write_bytes(content)
        refuses(tmp_path / "model", message)


def test_the_contents_outrank_the_extension(saved, speed, reads, tmp_path):
    reads(saved(speed.T[None]).rename(tmp_path / "model.segy"), spacing=1, transpose=True)


@pytest.mark.parametrize(("fastest", "order"), [("z", "F"), ("x", "C")])
def test_raw_binary(tmp_path, speed, reads, refuses, cut, fastest, order):
    path, options = tmp_path / "model.txt", {"shape": (5, 7), "fastest": fastest, "spacing": 1}
    path.write_bytes(speed.astype("<f4").tobytes(order))
    reads(path, **options)
    refuses(path, "give shape", spacing=1)
    refuses(path, "Give fastest", **options | {"fastest": None})
    refuses(cut(path, 4), "truncated", **options)
    for dtype, message in ((">f4", "Give dtype '>f4'"), ("<f8", "too long")):
        path.write_bytes(speed.astype(dtype).tobytes(order))
        refuses(path, message, **options)
        reads(path, dtype=dtype, **options)
