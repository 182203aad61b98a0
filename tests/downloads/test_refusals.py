import gzip
import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from wavecast.config import ConfigError
from wavecast.planning.checks import checked_config

HOLDS = "It holds t-coordinate (6,), tensor (6, 5, 16), z (not real numbers)."
SMOOTH = ("burgers_1d_nu1e-1", "{file: a.mat, settings: {points: 16}}")


def refused(*phrases):
    return pytest.raises(ValueError, match=".*".join(map(re.escape, phrases)))


@pytest.fixture
def line(write, numbered, planned):
    """Frames at t = 0, 0.5 … 2. An array that is None is left out."""

    def plan(*changes, name="advection_1d", **own):
        arrays = {"tensor": numbered(6, 5, 16), "t-coordinate": np.arange(6) / 2}
        arrays |= {"z": np.ones(3, complex)} | own
        write("a.h5", {key: values for key, values in arrays.items() if values is not None})
        return planned(name, "{file: a.h5, settings: {points: 16}}", *changes)

    return plan


@pytest.mark.parametrize(
    ("change", "phrases"),
    [
        ("file: b.h5", ["file is b.h5, but it does not exist"]),
        ("file: .", ["cannot be opened: Is a directory"]),
        ("file: 1D_Burgers_Sols_Nu0.001.hdf5", ["published file of burgers_1d_nu1e-3"]),
        ("layout: {arrays: [u]}", ["named u.", HOLDS, "layout.arrays"]),
        ("layout: {arrays: [z]}", ["real numbers named z."]),
        ("layout: {axes: [sample, t, x, y]}", ["axes [sample, t, x, y]", HOLDS]),
        ("layout: {axes: [sample, x]}", ["axes [sample, x]", HOLDS]),
        ("layout: {axes: [sample, x, t]}", ["divide the 5 points", HOLDS, "[sample, x, t]"]),
        ("layout: {axes: [t, x]}", ["must hold sample and x"]),
        ("layout: {array: [u]}", ["Did you mean arrays?"]),
        ("settings: {points: 6}", ["settings.points is 6, but must divide the 16"]),
        ("settings: {points: null}", ["settings.points is 1024"]),
        ("settings: {points: 0}", ["settings.points is 0"]),
        ("settings: {speed: 1}", ["settings.speed would have no effect"]),
        ("samples: {train: 5}", ["add up to 7, but a.h5 has 6. Lower samples.train to 4."]),
        ("samples: {test: 5}", ["samples.test, say to 4, 1 and 1"]),
        ("skip: [0, 1]", ["has 4 that are not skipped"]),
        ("skip: [6]", ["the last is 5"]),
        ("times: [0, 0.6]", ["times has 0.6", "from t = 0 to 2", "nearest is at 0.5"]),
        ("times: [0, 2.5]", ["times has 2.5"]),
        ("times: [1, 1.001]", ["times has 1.001"]),
        ("times: [2, 0]", ["must rise"]),
        ("times: [0, 1, 2, 3, 4, 5]", ["names 6 frames, but a.h5 has 5"]),
        ("layout: {time_key: when}", ["when of a.h5 should hold", HOLDS]),
        ("layout: {time_key: when, time_step: 1}", ["Keep one"]),
        ("layout: {first_time: 1}", ["no effect without layout.time_step"]),
        ("equation: advektion_1d", ["Did you mean advection_1d?"]),
        ("{file: null, layout: {time_step: 1}}", ["layout describes a file"]),
        ("{file: null, skip: [1]}", ["skip describes a file"]),
    ],
)
def test_an_entry_that_does_not_fit_its_file(change, phrases, line):
    with refused(*phrases):
        line(change)


@pytest.mark.parametrize(
    ("times", "phrase"),
    [
        (None, "nothing in a.h5 gives the times of its 5 frames"),
        (np.arange(9.0), "rising times of 5 frames"),
        (np.zeros(5), "rising times of 5 frames"),
    ],
)
def test_times_are_never_guessed(times, phrase, line):
    with refused(phrase):
        line("times: [0, 0.02]", **{"t-coordinate": times})


@pytest.mark.parametrize(
    ("change", "phrases"),
    [
        ("{}", ["layout needs arrays and axes", HOLDS]),
        ("layout: {arrays: [tensor], axes: [sample, t, x]}", ["times is missing"]),
        ("layout: {arrays: [tensor], axes: [y, sample, x]}", ["the input and the target"]),
    ],
)
def test_an_unknown_equation_needs_a_whole_layout(change, phrases, line):
    with refused(*phrases):
        line("settings: {points: null}", change, name="mine")


@pytest.mark.parametrize("format", ["mat5", "mat7.3"])
@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ("times: [0, 0.5]", "a.mat holds [0.0, 1.0]"),
        ("times: [0, 0.5, 1]", "each of the 3 times"),
        ("layout: {time_step: 1}", "no axis is t"),
        ("layout: {arrays: [a, b]}", "one shape. It holds a (5, 16), b (6, 16), u (5, 16)."),
    ],
)
def test_arrays_that_are_frames(format, change, phrase, write, numbered, planned):
    write("a.mat", {"a": numbered(5, 16), "b": numbered(6, 16), "u": numbered(5, 16)}, format)
    with refused(phrase):
        planned(*SMOOTH, change)


@pytest.mark.parametrize(
    ("format", "options"),
    [("hdf5", {}), ("mat7.3", {}), ("mat5", {}), ("mat5", {"do_compression": True})],
)
def test_a_file_cut_anywhere_is_refused_before_any_job(format, options, write, numbered, planned):
    write("a.mat", {"a": numbered(16, 16), "u": numbered(16, 16)}, format, **options)
    whole = Path("a.mat").read_bytes()
    planned(*SMOOTH)
    for length in (20, 131, 200, len(whole) * 3 // 4, len(whole) - 1):
        Path("a.mat").write_bytes(whole[:length])
        with refused("a.mat is truncated or damaged"):
            planned(*SMOOTH)


@pytest.mark.parametrize(
    ("contents", "phrase"),
    [
        (b"\n<!DOCTYPE html><title>Virus scan warning</title>", "a web page"),
        (b'{"status": "ERROR"}', "a server's message"),
        (b"PK\x03\x04", "zip archive"),
        (gzip.compress(b"MATLAB 5", mtime=0), "compressed"),
        (b"version https://git-lfs.github.com/spec/v1", "LFS"),
        (b"", "empty"),
        (b"Not Found", "starts with b'Not Found'"),
    ],
)
def test_what_arrived_in_place_of_the_file(contents, phrase, planned):
    Path("a.mat").write_bytes(contents)
    with refused("file is a.mat, but it", phrase):
        planned(*SMOOTH)


def test_values_that_the_checksum_does_not_cover_are_refused(line, planned):
    line()
    with h5py.File("link.h5", "w") as file:
        file["tensor"] = h5py.ExternalLink("a.h5", "tensor")
    with refused("no array of real numbers named tensor"):
        planned("advection_1d", "file: link.h5")


def test_a_fault_stops_the_config_only_if_a_sweep_reads_the_file(raw_config):
    entry = "field_datasets: {burgers_1d_steps: {file: a.h5}}"
    checked_config(raw_config(entry, "run_sweeps: [bregman_control]"))
    with pytest.raises(ConfigError, match=r"field_datasets\.burgers_1d_steps\.file is a\.h5"):
        checked_config(raw_config(entry, "run_sweeps: [bregman_rollout]"))


def test_unusable_samples_are_named_and_can_be_skipped(line, numbered, copied):
    tensor = numbered(8, 5, 16).astype(float)
    tensor[1, 0, 3], tensor[2, 4], tensor[3, 4, 0] = np.nan, 0, 1e300
    tensor[0, 0], tensor[4, 2] = 0, np.nan  # an input may be zero, and frame 2 is not read
    with refused("NaN", "sample [1]", "zero everywhere in sample [2]", "`skip`"):
        copied(line(tensor=tensor))
    assert not list(Path().glob("*.zarr"))
    with refused("too large for float32, in sample [3]"):
        copied(line("skip: [1, 2]", tensor=tensor))
    field, _ = copied(line("skip: [1, 2, 3]", tensor=tensor))
    np.testing.assert_array_equal(field, tensor[[0, 4, 5, 6, 7]][:, [0, 4]])


def test_a_job_refuses_what_the_header_does_not_show(write, numbered, planned, copied):
    write("a.mat", {"a": numbered(5, 16), "u": 1j * numbered(5, 16)}, "mat5")
    with refused("u of a.mat is complex"):
        copied(planned(*SMOOTH))

    write("a.mat", {"a": numbered(5, 16), "u": numbered(5, 16)}, "mat5")
    data = planned(*SMOOTH)
    data.shard()
    write("a.mat", {"a": numbered(6, 16), "u": numbered(6, 16)}, "mat5")
    with refused("has changed since the run started"):
        copied(data)
