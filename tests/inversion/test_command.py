import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

from wavecast import Estimate, invert
from wavecast.cli import main


@pytest.fixture
def folder(small_survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_survey.save("survey.npz")
    return tmp_path


def test_the_command_gives_the_functions_estimate(small_survey, folder, capsys):
    start = np.linspace(2800, 3400, 17)[:, None].repeat(21, 1)
    np.save("start.npy", start.T / 0.3048)
    options = "--start start.npy --lengths 0.3,0.2 --frequencies 12 --iterations 1 --members 2"
    options += " --transpose --units ft/s"
    main(f"invert survey.npz --out new/a.b.npz --plot new/a.b.png {options}".split())
    same = {"lengths": (0.3, 0.2), "frequencies": [12], "iterations": 1, "members": 2}
    expected = invert(small_survey, start=start, **same)
    np.testing.assert_allclose(Estimate.load("new/a.b.npz").speed, expected.speed, rtol=1e-4)
    assert sorted(path.name for path in (folder / "new").iterdir()) == [
        "a.b.npz",
        "a.b.pdf",
        "a.b.png",
    ]
    out, err = capsys.readouterr()
    assert f"{expected.scores().error:.0f} m/s, from" in out
    assert "does not explain the data" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("survey.npz --out ./survey.npz", "would overwrite the input"),
        ("survey.npz --out e.npy", "ends in .npz"),
        ("absent.npz --out e.npz", "no file absent.npz"),
        ("survey.npz --out e.npz --units km/s", "--units is for a velocity file"),
        ("survey.npz --out e.npz --sample 1", "no data set"),
        ("survey.npz --out e.npz --forward nowhere", "must be solver, born or"),
        ("survey.npz --out e.npz --lengths 100,50", "not metres"),
        ("survey.npz --out e.npz --speed-range 1.5,5", "looks like km/s"),
    ],
)
def test_bad_input_ends_with_a_line_and_loses_nothing(folder, arguments, message):
    before = (folder / "survey.npz").read_bytes()
    with pytest.raises(SystemExit, match=message):
        main(["invert", *arguments.split()])
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


def test_a_start_that_states_another_spacing_is_refused(folder):
    xr.DataArray(
        np.full((17, 21), 3000.0), {"z": 50 * np.arange(17), "x": 50 * np.arange(21)}, name="speed"
    ).to_netcdf("start.nc")
    with pytest.raises(SystemExit, match="50 by 50 m apart, but the data's grid has 20 by 20"):
        main(["invert", "survey.npz", "--out", "e.npz", "--start", "start.nc"])


def test_help_imports_no_numerics():
    script = "import sys, wavecast.cli; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
