"""What `solve` takes, gives and refuses."""

import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest
import xarray as xr

from wavecast import sample_speeds, solve
from wavecast.solvers import adaptive, memory

SPEEDS = sample_speeds(5, shape=(30, 44), lengths=(0.3, 0.3))
JOB = {"speed": SPEEDS[0], "spacing": 10, "frequency": 15, "sources": [(120, 10), (300, 55)]}


def test_shapes():
    line = [(0, 30), (50, 30), (430, 290)]
    assert solve(**JOB).shape == (2, 30, 44)
    assert solve(**JOB, receivers=line).shape == (2, 3)
    assert solve(**JOB | {"speed": SPEEDS}).shape == (5, 2, 30, 44)
    assert solve(**JOB | {"speed": SPEEDS}, receivers=line).shape == (5, 2, 3)
    assert solve(**JOB | {"speed": SPEEDS[:0]}).shape == (0, 2, 30, 44)


def test_the_default_receivers_are_the_nodes_and_the_surface_is_silent():
    job = JOB | {"spacing": (10, 7)}
    z, x = np.indices((30, 44))
    field = solve(**job)
    listed = solve(**job, receivers=np.c_[10 * x.ravel(), 7 * z.ravel()])
    assert np.array_equal(field.reshape(2, -1), listed)
    assert not field[:, 0].any() and field[:, 1:].all()


@pytest.mark.parametrize("method", ["auto", "hdg", "fd"])
@pytest.mark.parametrize("count", [1, 6])
def test_receivers_on_the_surface_alone(method, count):
    job = JOB | {"sources": [(20 * i, 10) for i in range(count)]}
    assert not solve(**job, receivers=[(5, 0), (200, 0)], method=method).any()


def test_a_sample_depends_on_neither_its_batch_nor_the_threads():
    alone = np.array([solve(**JOB | {"speed": speed}) for speed in SPEEDS])
    for threads in (1, 3):
        assert np.array_equal(solve(**JOB | {"speed": SPEEDS}, threads=threads), alone)


def test_any_array_of_the_same_numbers_gives_the_same_field():
    whole = SPEEDS[0].round()
    frozen = whole.copy()
    frozen.flags.writeable = False
    kinds = whole.astype(">f8"), whole.astype(np.int16), np.asfortranarray(whole), whole.tolist()
    for speed in (*kinds, frozen):
        assert np.array_equal(solve(**JOB | {"speed": speed}), solve(**JOB | {"speed": whole}))


@pytest.mark.parametrize("scale", [1e-5, 1e4])
def test_only_wavelengths_matter_not_metres(scale, relative_error):
    scaled = {
        "spacing": 10 * scale,
        "frequency": 15 / scale,
        "sources": scale * np.array(JOB["sources"]),
    }
    assert relative_error(solve(**JOB | scaled), solve(**JOB)) < 1e-3


def test_sources_past_one_group_match_their_own_solves(relative_error):
    sources = np.random.default_rng(0).uniform((0, 1), (430, 290), (131, 2))
    together = solve(**JOB | {"sources": sources})
    for index in (0, 63, 64, 127, 130):
        (alone,) = solve(**JOB | {"sources": sources[index]}, tolerance=1e-5)
        assert relative_error(together[index], alone) < 1e-3


def test_all_sources_share_one_factorisation(monkeypatch):
    calls, factorise = [], adaptive.factorise
    monkeypatch.setattr(adaptive, "factorise", lambda *task: calls.append(1) or factorise(*task))
    solve(**JOB | {"sources": [(3 * i, 20) for i in range(140)]}, method="hdg", mesh_size=50)
    assert len(calls) == 1


def test_a_first_mesh_that_is_too_coarse_is_refined(monkeypatch, relative_error):
    true = solve(**JOB, tolerance=1e-5)
    monkeypatch.setattr(adaptive.resolution, "element_size", lambda *_: 220.0)
    assert relative_error(solve(**JOB), true) < 1e-3


LABELLED = xr.DataArray(SPEEDS[0], {"z": 10 * np.arange(30), "x": 10 * np.arange(44)})


def test_an_xarray_gives_its_values_field():
    assert np.array_equal(solve(**JOB | {"speed": LABELLED}), solve(**JOB))


def test_positions_in_a_crop_are_in_its_own_coordinates():
    crop, points = LABELLED[2:, 3:], np.array([(120, 30), (30, 55), (430, 290)])
    ours = solve(**JOB | {"speed": crop, "sources": points}, receivers=points)
    moved = points - (30, 20)
    assert np.array_equal(
        ours, solve(**JOB | {"speed": crop.values, "sources": moved}, receivers=moved)
    )


def spoilt(value):
    speed = SPEEDS[0].copy()
    speed[4, 7] = value
    return speed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"speed": spoilt(0)}, r"speed\[4, 7\] is 0.*positive"),
        ({"speed": spoilt(-1500)}, "positive"),
        ({"speed": spoilt(np.nan)}, r"speed\[4, 7\] is nan.*finite"),
        ({"speed": spoilt(np.inf)}, "finite"),
        ({"speed": spoilt(1e30)}, "faster than any solid"),
        ({"speed": SPEEDS[0] / 1000}, "km/s"),
        ({"speed": [SPEEDS[0], SPEEDS[1] / 1000]}, r"speed\[1, 0, 0\].*km/s"),
        ({"speed": np.ma.masked_greater(SPEEDS[0], 4000)}, "masked"),
        ({"speed": LABELLED.T}, "must end with z, x"),
        ({"speed": LABELLED[::-1]}, "z runs 290, 280"),
        ({"speed": LABELLED[:, 13:]}, r"sources\[0\].*outside.*from 130 to 430"),
        ({"speed": LABELLED, "spacing": 20}, "spacing makes them 0, 20"),
        ({"speed": SPEEDS[0] + 0j}, "real numbers"),
        ({"speed": SPEEDS[0, 0]}, "shape"),
        ({"speed": SPEEDS[0, :1]}, "at least 2 nodes"),
        ({"sources": [(120, 10), (431, 10)]}, r"sources\[1\].*outside.*430"),
        ({"sources": (120, -10)}, "outside"),
        ({"sources": (np.nan, 10)}, "outside"),
        ({"sources": (120, 0)}, "free surface"),
        ({"sources": []}, "rows of"),
        ({"sources": [(1, 2, 3)]}, "rows of"),
        ({"receivers": [(10, 291)]}, r"receivers\[0\].*outside"),
        ({"spacing": 0}, "spacing"),
        ({"spacing": (10, 10, 10)}, "spacing"),
        ({"frequency": -1}, "frequency"),
        ({"frequency": "15"}, "frequency"),
        ({"frequency": [5, 10]}, "frequency"),
        ({"method": "fem"}, "auto, hdg, fd"),
        ({"boundary": "PML"}, "boundary is 'PML'.*absorbing, pml"),
        ({"tolerance": 1e-12}, "at least 1e-08"),
        ({"tolerance": 5}, "less than 1"),
        ({"order": 3}, "order is for method='hdg'"),
        ({"method": "hdg", "order": 0}, "from 1 to 10"),
        ({"mesh_size": 10}, "chooses its own mesh"),
        ({"threads": 0}, "threads"),
        ({"frequency": 15_000}, "too large for memory.*wavelengths"),
        ({"frequency": 1e200}, "too large for memory"),
        ({"frequency": 15_000, "method": "fd"}, "too large for memory"),
        ({"frequency": 15_000, "boundary": "pml"}, "too large for memory"),
        ({"method": "hdg", "mesh_size": 1e-3}, "too large for memory"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        solve(**JOB | change)


def test_a_result_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 1e9)
    with pytest.raises(ValueError, match="the result needs about 2.1 GB, and 1.0 GB is free"):
        solve(**JOB | {"sources": np.full((100_000, 2), 50)})


@pytest.mark.parametrize(
    "change",
    [{"frequency": 200}, {"tolerance": 1e-6}, {"method": "fd", "mesh_size": 1},
     {"method": "hdg", "order": 2, "mesh_size": 3}, {"frequency": 100, "boundary": "pml"},
     {"tolerance": 1e-5, "boundary": "pml"},
     {"frequency": 100, "sources": [(6 * i, 4 * i + 5) for i in range(64)]}],
)  # fmt: skip
def test_the_memory_estimate_is_near_the_peak(change, monkeypatch):
    solve(**JOB | {"sources": np.full((6, 2), 50)}, method="hdg")  # compiles both precisions
    asked = []
    monkeypatch.setattr(memory, "require", lambda needed, *_: asked.append(needed))
    tracemalloc.start()
    solve(**JOB | change)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0.9 * peak < max(asked) < 2.5 * peak


def test_threads_take_turns_when_memory_holds_only_one_solve(monkeypatch):
    monkeypatch.setattr(memory, "working_bytes", lambda *_: 6e8)
    monkeypatch.setattr(memory, "available_bytes", lambda: 1e9)
    inside, counts, factorise = [], [], adaptive.factorise

    def watched(*task):
        inside.append(1)
        time.sleep(0.02)
        counts.append(len(inside))
        inside.pop()
        return factorise(*task)

    monkeypatch.setattr(adaptive, "factorise", watched)
    solve(**JOB | {"speed": SPEEDS}, threads=4)
    assert set(counts) == {1}


def test_a_solve_does_not_import_torch():
    call = "wavecast.solve([[2000] * 2] * 2, spacing=100, frequency=15, sources=(50, 10))"
    script = f"import sys, wavecast; {call}; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
