"""The tables that a mesh's solves share."""

import tracemalloc

import numpy as np
import pytest

from wavecast.solvers import dissection as d
from wavecast.solvers import loads, schemes
from wavecast.solvers.mesh import Axis, Mesh


@pytest.mark.parametrize("scheme", [schemes.spectral_elements(3, 2), schemes.hdg(1)])
@pytest.mark.parametrize("rows, columns", [(1, 1), (1, 2), (3, 1), (5, 7)])
@pytest.mark.parametrize("blocks", [0, 2])
def test_fronts_are_those_of_an_elimination_by_sets(monkeypatch, scheme, rows, columns, blocks):
    for name in ("_halve", "_find_homes", "_climb", "_count_runs"):
        monkeypatch.setattr(d, name, getattr(d, name).py_func)  # NumPy then checks their bounds.
    slots = blocks * scheme.steps
    axes = Axis(scheme, 1.0, rows, 0, slots), Axis(scheme, 1.0, columns, slots, slots)
    mesh = Mesh(*axes, (1.0,) * (slots + 1) if blocks else ())
    tree = d.dissect(mesh)
    fronts, spans = tree.fronts, tree.fronts[:, [d.LISTED_AT, d.SIZE]]
    lists = [tree.unknowns[start : start + size] for start, size in spans]
    passed_up, eliminated = [set() for _ in fronts], []
    for front, own, received in zip(fronts, lists, passed_up, strict=True):
        if front[d.ELEMENT] >= 0:
            assert np.array_equal(own, mesh.element_unknowns[tree.elements[front[d.ELEMENT]]])
        elif front[d.EDGE] >= 0:
            assert np.array_equal(own, mesh.edge_unknowns[front[d.EDGE]])
        else:
            assert sorted(own) == sorted(received)
        eliminated += own[: front[d.PIVOTS]].tolist()
        for i in range(front[d.PIVOTS], len(own)):
            place = front[d.LISTED_AT] + i
            if own[i] >= mesh.shape[1]:  # below the free surface
                passed_up[front[d.PARENT]].add(own[i])
                target, run = tree.targets[place], tree.runs[place]
                assert np.array_equal(lists[front[d.PARENT]][target:][:run], own[i : i + run])
    held = np.union1d(mesh.element_unknowns, mesh.edge_unknowns)
    assert sorted(eliminated) == held[held >= mesh.shape[1]].tolist()


def test_more_sources_need_no_more_memory_than_their_tables():
    axis, times = Axis(schemes.finite_differences(), 1000.0, 40), np.geomspace(1e-4, 2500, 11)

    def spare_bytes(count):
        tracemalloc.start()
        found = loads._patches(axis, np.linspace(1, 999, count), times, 300, float, False)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak - 3 * found.kernels.nbytes

    assert spare_bytes(64) < 1.5 * spare_bytes(8)
