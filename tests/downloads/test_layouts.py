import hashlib
import os
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from wavecast.downloads.published import PUBLISHED
from wavecast.equations import EQUATIONS, equation_layout

CENTRES = (np.arange(1024, dtype=np.float32) + 0.5) / 1024


def pdebench(frames, **arrays):
    return arrays | {"t-coordinate": np.arange(frames + 1, dtype=np.float32) * np.float32(0.01)}


def test_every_equation_has_a_published_layout_for_each_variable():
    assert {name: tuple(p.arrays) for name, p in PUBLISHED.items()} == {
        name: equation.variables for name, equation in EQUATIONS.items()
    }


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("advection_1d", [0, 200]),
        ("burgers_1d_nu1e-3", [0, 200]),
        ("burgers_1d_steps", list(range(0, 201, 25))),
    ],
)
def test_a_scalar_law_needs_only_its_file(name, frames, write, numbered, planned, copied):
    tensor = numbered(6, 201, 1024)
    write("a.hdf5", pdebench(201, tensor=tensor) | {"x-coordinate": 2 * CENTRES - 1})
    field, store = copied(planned(name, "file: a.hdf5"))
    assert_array_equal(field, tensor[:5, frames])
    assert_array_equal(store.coordinates["x"].values, 2 * CENTRES - 1)
    assert_allclose(store.coordinates["t"].values, np.array(frames) / 100)


@pytest.mark.parametrize(("change", "factor"), [("{}", 1), ("variable: pressure", 3)])
def test_compressible_flow_follows_its_variable(change, factor, write, numbered, planned, copied):
    values = numbered(5, 101, 1024)
    write("a.hdf5", {"Vx": values, "density": 2 * values, "pressure": 3 * values})
    field, store = copied(planned("ns_1d", "file: a.hdf5", change))
    assert_array_equal(field, factor * values[:, [10, 15]])
    assert_allclose(store.coordinates["x"].values, 2 * CENTRES - 1)


@pytest.mark.parametrize(("points", "kept"), [(128, slice(None)), (32, slice(1, None, 4))])
def test_darcy_keeps_the_cells_that_the_solver_would(
    points, kept, write, numbered, planned, copied
):
    a = numbered(5, 128, 128)
    write("a.hdf5", {"nu": a, "tensor": -a[:, None]})
    field, store = copied(planned("darcy_2d", f"{{file: a.hdf5, settings: {{points: {points}}}}}"))
    assert_array_equal(field, np.stack([a, -a], 1)[..., kept, kept])
    assert store.coordinates["frame"].attrs["labels"] == ["a", "u"]
    solved = equation_layout("darcy_2d", points=points).coordinates
    assert_allclose(store.coordinates["y"].values, solved["y"])


@pytest.mark.parametrize("format", ["mat5", "mat7.3"])
def test_the_smooth_burgers_file_gives_every_eighth_point(format, write, numbered, planned, copied):
    a = numbered(6, 8192).astype(float)
    write("a.mat", {"a": a, "a_smooth": a + 0.5, "u": -a}, format)
    field, store = copied(planned("burgers_1d_nu1e-1", "file: a.mat"))
    assert_array_equal(field, np.stack([a, -a], 1)[:5, :, ::8])
    assert_allclose(store.coordinates["x"].values, np.arange(1024) / 1024)
    assert store.coordinates["frame"].attrs["labels"] == ["u at t = 0", "u at t = 1"]


@pytest.mark.parametrize(
    ("name", "count", "frames", "format", "options"),
    [
        ("ns_2d_nu1e-3", 50, [9, 49], "mat7.3", {}),
        ("ns_2d_nu1e-3", 50, [9, 49], "transposed, without a header", {}),
        ("ns_2d_nu1e-4", 30, [9, 19], "mat7.3", {"chunks": (7, 64, 5, 2), "compression": 1}),
        ("ns_2d_nu1e-4", 20, [9, 19], "mat5", {"do_compression": True}),
    ],
)
def test_a_flows_index_i_is_time_i_plus_one(
    name, count, frames, format, options, write, numbered, planned, copied
):
    u = numbered(6, 64, 64, count)
    write("a.mat", {"u": u}, format, **options)
    field, _ = copied(planned(name, "file: a.mat"))
    assert_array_equal(field, np.moveaxis(u[:5, ..., frames], 3, 1))


@pytest.mark.parametrize("format", ["mat5", "mat7.3"])
def test_a_files_own_times_overrule_the_published_ones(format, write, numbered, planned, copied):
    u = numbered(5, 64, 64, 10)
    write("a.mat", {"u": u, "t": np.arange(2, 21, 2) + 1e-5}, format)
    field, _ = copied(planned("ns_2d_nu1e-4", "file: a.mat"))
    assert_array_equal(field, np.moveaxis(u[..., [4, 9]], 3, 1))


@pytest.mark.parametrize("format", ["hdf5", "mat5", "mat7.3"])
@pytest.mark.parametrize("timing", ["time_key: when", "time_step: 0.5, first_time: 1"])
def test_an_unknown_equation_in_any_order_of_axes(format, timing, write, numbered, planned, copied):
    h = numbered(7, 4, 6, 8)  # sample, t, x, y
    arrays = {"h": h.transpose(3, 1, 0, 2)[:, :, None], "when": np.array([1, 1.5, 2, 2.5])}
    write("a.data", arrays, format)
    layout = f"layout: {{arrays: [h], axes: [y, t, sample, x], {timing}}}"
    field, store = copied(
        planned("mine", "{file: a.data, times: [1.5, 2.5], skip: [3, 0]}", layout)
    )
    assert_array_equal(field, h[[1, 2, 4, 5, 6]][:, [1, 3]])
    assert_array_equal(store.coordinates["y"].values, np.arange(8))
    assert store.coordinates["frame"].attrs["labels"] == ["h at t = 1.5", "h at t = 2.5"]


def test_one_array_maps_to_another(write, numbered, planned, copied):
    x = numbered(5, 12).astype(np.int16)
    write("a.h5", {"train/x": x, "train/y": 2 * x})
    layout = "layout: {arrays: [train/x, train/y], axes: [sample, x]}"
    field, _ = copied(planned("mine", "{file: a.h5, settings: {points: 4, cells: null}}", layout))
    assert_array_equal(field, np.stack([x, 2 * x], 1)[..., ::3])


@pytest.mark.parametrize(
    ("format", "options", "shards"),
    [("mat7.3", {}, 2), ("mat7.3", {"chunks": (1, 1, 64, 6)}, 1), ("mat5", {}, 1)],
)
def test_what_cannot_be_read_by_samples_is_read_by_one_job(
    format, options, shards, write, numbered, planned
):
    write("a.mat", {"u": numbered(6, 64, 64, 20)}, format, **options)
    assert len(planned("ns_2d_nu1e-4", "file: a.mat").shards) == shards


def test_neither_plan_nor_job_loads_the_file(write, numbered, planned, copied):
    tensor = numbered(20, 201, 1024)
    write("a.hdf5", pdebench(201, tensor=tensor))
    copied(planned("advection_1d", "file: a.hdf5"))  # so that imports are not counted
    tracemalloc.start()
    copied(planned("advection_1d", "file: a.hdf5"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < tensor[:3].nbytes  # one shard's samples, with all their frames


def test_jobs_follow_the_contents_and_hash_them_once(write, numbered, planned, monkeypatch):
    def pool(file):
        return planned("burgers_1d_nu1e-1", f"file: {file}").pool()

    write("a.mat", {"a": numbered(5, 1024), "u": numbered(5, 1024)}, "mat5")
    path, first = Path("a.mat"), pool("a.mat")
    assert first["shards"]["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert pool("a.mat") == first

    Path("elsewhere").mkdir()
    assert pool(shutil.copy(path, "elsewhere")) == first

    before = path.stat()
    path.write_bytes(path.read_bytes()[:-4] + np.float32(7).tobytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pool("a.mat") != first


def test_the_source_tells_a_file_from_a_solver(write, numbered, planned, tmp_path):
    write("a.hdf5", {"nu": numbered(5, 128, 128), "tensor": numbered(5, 1, 128, 128)})
    data = planned("darcy_2d", f"file: {tmp_path}/a.hdf5")
    assert data.source == "read from a.hdf5"
    assert data.pool()["shards"]["file"] == "a.hdf5"
    assert planned("darcy_2d").source == "generated by wavecast"
