import errno
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import wavecast
from wavecast.cli import main

SPEED = wavecast.sample_speeds(1, shape=(30, 44), lengths=(0.3, 0.3))[0]
USUAL = "solve v.npy --spacing 10 --frequency 15 --source 120,10"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("v.npy", SPEED)
    return tmp_path


@pytest.fixture
def never_solves(monkeypatch):
    monkeypatch.setattr("wavecast.cli.job.Job.solved", lambda *_, **__: pytest.fail("It solved."))


def run(line):
    main(line.split())


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_cold_solve_gives_the_functions_answer_without_the_slow_imports():
    script = (
        "import sys; from wavecast.cli import main; main(sys.argv[1:]); "
        "print({'torch', 'xarray', 'pandas', 'matplotlib', 'zarr', 'h5py'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, *f"{USUAL} --out p.npy".split()]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert done.stdout.endswith("set()\n")
    assert "give --transpose" in done.stderr and "are in m/s" in done.stderr
    assert "100%" in done.stderr
    expected = wavecast.solve(SPEED, spacing=10, frequency=15, sources=[(120, 10)])
    np.testing.assert_array_equal(np.load("p.npy"), expected, strict=True)


@pytest.mark.parametrize("out", ["new/p.npy", "new/p.zarr"])
def test_a_survey_in_a_window_keeps_the_models_coordinates_and_the_given_order(out):
    run(
        "solve v.npy --spacing 10,7 --window 103:400,14:140 --frequency 9,20 --frequency 12 "
        f"--source 150:350:100,21 --source 400,100 --receiver 100:400:150,30:130:100 --out {out}"
    )
    sources = np.array([(150, 21), (250, 21), (350, 21), (400, 100)])
    receivers = np.array([(x, z) for z in (30, 130) for x in (100, 250, 400)])
    job = {"spacing": (10, 7), "sources": sources - (100, 14), "receivers": receivers - (100, 14)}
    expected = [wavecast.solve(SPEED[2:21, 10:41], frequency=f, **job) for f in (9, 20, 12)]
    if out.endswith(".npy"):
        np.testing.assert_array_equal(np.load(out), expected, strict=True)
        return
    stored = xr.open_zarr(out, chunks=None)
    assert stored.pressure.dims == ("frequency", "source", "receiver")
    np.testing.assert_array_equal(stored.pressure.sel(frequency=[9, 20, 12]), expected)
    np.testing.assert_array_equal(np.c_[stored.source_x, stored.source_z], sources)
    np.testing.assert_array_equal(np.c_[stored.receiver_x, stored.receiver_z], receivers)
    assert stored.speed.sel(x=200, z=35) == SPEED[5, 20]
    assert stored.format_version == 1 and stored.settings["solver"]["tolerance"] == 1e-3


def test_the_reading_and_solver_options_are_passed_on():
    dry = np.where(np.arange(30)[:, None] < 3, 0, SPEED.astype(float) / 304.8)
    Path("v.segy").write_bytes(dry.astype(">f8").tobytes("F"))
    options = "--shape 30,44 --fastest z --dtype >f8 --units kft/s --water-speed 1490 --format raw"
    run(
        f"{USUAL.replace('v.npy', 'v.segy')} {options} --tolerance 0.05 --boundary pml --out p.zarr"
    )
    stored = xr.open_zarr("p.zarr", chunks=None)
    np.testing.assert_allclose(stored.speed, np.where(dry, SPEED, 1490), rtol=1e-6)
    job = {"spacing": 10, "frequency": 15, "sources": [(120, 10)], "tolerance": 0.05}
    job["boundary"] = stored.settings["solver"]["boundary"]
    assert job["boundary"] == "pml"
    np.testing.assert_array_equal(stored.pressure[0], wavecast.solve(stored.speed.values, **job))


def test_every_option_of_read_velocity_is_on_the_command_line():
    from inspect import signature

    from wavecast.cli.options import READING

    assert {*READING, "path", "quiet"} == set(signature(wavecast.read_velocity).parameters)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (SPEED, "", "Give --spacing"),
        (SPEED, "--spacing 1,2,3", "--spacing must be one number"),
        (SPEED * 3.3, "--spacing 10", "Give --units"),
        (SPEED * (SPEED > 1600), "--spacing 10", "give --water-speed"),
        (SPEED, "--spacing 10 --water-speed 1.5", "--water-speed is 1.5"),
        (SPEED, "--spacing 10 --format raw", "needs --shape"),
        (SPEED, "--spacing 10 --fastest z", "--fastest is only for"),
    ],
)
def test_a_message_names_the_commands_option(values, options, message):
    np.save("v.npy", values)
    with pytest.raises(SystemExit, match=message):
        run(f"solve v.npy --frequency 15 --source 120,10 --out p.npy {options}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give --out, --plot or both"),
        ("--out v.npy", "overwrite the input"),
        ("--out link.npy", "overwrite the input"),
        ("--out p.csv", "ends in .npy or .zarr"),
        ("--out mine.zarr", "holds thesis.tex, which is not from wavecast"),
        ("--out folder.npy", "is no file"),
        ("--out v.npy/p.npy", "cannot be written"),
        ("--out p.npy --plot p.gif", "--plot is p.gif"),
        ("--out p.npy --window 200:900", "x runs from 200 to 900 m.*0 to 430 m.*--window"),
        ("--out p.npy --window 200:400", r"source 0 at .*\(120, 10\).*x from 200 to 400 m"),
        ("--out p.npy --window :,10:", r"\(120, 10\) m is on the free surface"),
        ("--out p.npy --receiver 0:500:100,30", r"receiver 5 at .*\(500, 30\)"),
        ("--out p.npy --receiver 0:400:100,0", "receivers lie on the free surface"),
        ("--out p.npy --frequency 0", "--frequency must be"),
        ("--out p.npy --frequency 1:1e6:1 --source 0:400:1e-3,10", "too large for the disk"),
    ],
)
def test_bad_input_is_refused_before_solving_and_loses_nothing(
    folder, never_solves, options, message
):
    Path("link.npy").symlink_to("v.npy")
    Path("folder.npy").mkdir()
    Path("mine.zarr").mkdir()
    Path("mine.zarr/thesis.tex").write_text("Years of work")
    before = contents(folder)
    with pytest.raises(SystemExit, match=message):
        run(f"{USUAL} {options}")
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--source 0:10:400,10", "no rising range"),
        ("--source 120", "is not X,Z"),
        ("--source nan,10", "not a finite"),
        ("--receiver 0:400:1e-9,10", "more than 10,000,000"),
        ("--window 100,400", "is not X0:X1,Z0:Z1"),
    ],
)
def test_a_mistyped_range_is_refused(capsys, options, message):
    with pytest.raises(SystemExit):
        run(f"{USUAL} --out p.npy {options}")
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("spacing", "option"), [(0.01, "--spacing"), (10, "--source")])
def test_lengths_in_km_are_refused(never_solves, spacing, option):
    with pytest.raises(SystemExit, match=f"looks like km. Give {option} in m"):
        run(f"solve v.npy --spacing {spacing} --frequency 15 --source 0.12,0.01 --out p.npy")


def test_a_window_in_km_is_refused(never_solves):
    with pytest.raises(SystemExit, match="looks like km. Give --window in m"):
        run("solve v.npy --spacing 10 --window 7:11,0:2 --frequency 2 --source 8,1 --out p.npy")


@pytest.mark.parametrize(
    ("cause", "ending"), [(KeyboardInterrupt(), SystemExit), (None, SystemError)]
)
def test_ctrl_c_in_compiled_code_ends_quietly(monkeypatch, cause, ending):
    def interrupted(*_, **__):
        inner = SystemError()
        inner.__cause__ = cause
        raise SystemError from inner

    monkeypatch.setattr("wavecast.cli.job.Job.solved", interrupted)
    with pytest.raises(ending, match="130" if cause else None):
        run(f"{USUAL} --out p.npy")


def test_a_small_model_at_a_high_frequency_is_no_slip():
    run("solve v.npy --spacing 0.01 --frequency 15000 --source 0.12,0.01 --out small.npy")
    run(f"{USUAL} --out p.npy")
    np.testing.assert_allclose(np.load("small.npy"), np.load("p.npy"), atol=1e-3)


def test_an_earlier_checks_file_is_kept_and_called_stale(capsys):
    Path("p.solved.npy").write_text("old")
    run(f"{USUAL} --out p.npy")
    assert "p.solved.npy is from an earlier run" in capsys.readouterr().err
    assert Path("p.solved.npy").read_text() == "old"


def test_a_range_keeps_an_end_that_rounding_would_lose():
    run(f"{USUAL} --receiver 100,0.1:0.7:0.1 --out p.npy")
    assert np.load("p.npy").shape == (1, 7)


def test_a_frequency_too_high_is_refused_before_the_others_are_solved(capsys):
    with pytest.raises(SystemExit, match="too large"):
        run(f"{USUAL} --frequency 1e7 --out p.npy")
    assert "15 Hz:" not in capsys.readouterr().err and not Path("p.npy").exists()


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_a_variable_that_the_user_added_is_not_deleted():
    for _ in range(2):
        run(f"{USUAL} --receiver 100,30 --out p.zarr")
    with xr.open_zarr("p.zarr") as result:
        result.assign(picks=result["speed"] * 2)[["picks"]].to_zarr("p.zarr", mode="a")
        xr.Dataset(attrs=result.attrs).to_zarr("p.zarr", mode="a")
    with pytest.raises(SystemExit, match="holds picks"):
        run(f"{USUAL} --out p.zarr")
    assert xr.open_zarr("p.zarr")["picks"].notnull().all()


def test_only_its_own_untouched_folder_is_replaced(folder):
    run(f"{USUAL} --out p.zarr")
    run(f"{USUAL} --frequency 5 --out p.zarr")
    assert xr.open_zarr("p.zarr", chunks=None).sizes["frequency"] == 2
    shutil.copy("v.npy", "p.zarr/speed/v.npy")
    with pytest.raises(SystemExit, match="overwrite the input"):
        run(f"{USUAL.replace('v.npy', 'p.zarr/speed/v.npy')} --out p.zarr")
    Path("p.zarr/notes.txt").touch()
    xr.Dataset({"a": ("b", [1])}).to_zarr("other.zarr", consolidated=False)
    for name in ("p.zarr", "other.zarr"):
        with pytest.raises(SystemExit, match="not from wavecast solve or predict"):
            run(f"{USUAL} --out {name}")


@pytest.mark.parametrize("out", ["p.npy", "p.zarr"])
@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_halfway_leaves_the_earlier_result(folder, monkeypatch, out, fault):
    def first_only(job, frequency):
        if frequency < 15:
            raise fault
        return np.ones(job.shape[1:], complex)

    run(f"{USUAL} --out {out}")
    before = contents(folder)
    monkeypatch.setattr("wavecast.cli.job.Job.solved", first_only)
    with pytest.raises(SystemExit):
        run(f"{USUAL} --frequency 5 --out {out}")
    assert contents(folder) == before


@pytest.mark.parametrize("receivers", ["", "--receiver 100:400:20,30"])
def test_the_picture_is_in_the_models_metres_and_is_the_only_file(folder, monkeypatch, receivers):
    drawn = []

    def save(figure, path, **_):
        drawn.extend(figure.axes)
        Path(path).touch()

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", save)
    run(f"{USUAL} --spacing 10,5 --window 100:400,5:100 {receivers} --plot a.b.png")
    assert {path.name for path in folder.iterdir()} == {"v.npy", "a.b.png"}
    speed, field = drawn
    assert (speed.get_xlim(), speed.get_ylim()) == ((100, 400), (100, 5))
    assert field.get_title() == "15 Hz, source at (120, 10) m"
    assert field.get_xlabel() == ("Receiver's x (m)" if receivers else "x (m)")
