"""The compiled elimination against SuperLU, and what happens at a resonance."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.sparse.linalg import spsolve

from wavecast import solve
from wavecast.solvers import adaptive, schemes
from wavecast.solvers.correction import ResidualTooLarge, solve_checked
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.factorisation import Workspace, factorise
from wavecast.solvers.mesh import Axis, Mesh
from wavecast.solvers.substitution import substitute_one
from wavecast.solvers.system import make_system

MESHES = [
    (schemes.spectral_elements(7, 4), 17, 15),  # fronts of more than one panel
    (schemes.spectral_elements(7, 4), 1, 1),
    (schemes.spectral_elements(2), 3, 11),
    (schemes.spectral_elements(10), 2, 1),
    (schemes.hdg(1), 5, 4),
    (schemes.hdg(4), 1, 7),
    (schemes.finite_differences(), 4, 5),
]


def sparse_matrix(mesh, system):
    """A from Kronecker products, on all slots."""
    scheme, axes = mesh.scheme, (mesh.z, mesh.x)
    kz, kx = (axis.assembled(scheme.stiffness / axis.step) for axis in axes)
    mz, mx = (axis.assembled(scheme.mass * axis.step) for axis in axes)
    bz, bx = (axis.values_at_nodes() for axis in axes)
    bottom = sparse.eye_array(mesh.z.slots).tocsr()[[-1]]
    left, right = (sparse.eye_array(mesh.x.slots).tocsr()[[i]] for i in (0, -1))
    sides = sparse.vstack([sparse.kron(bz, left), sparse.kron(bz, right), sparse.kron(bottom, bx)])
    nodes = sparse.kron(bz, bx)
    mass = nodes.T @ sparse.diags_array(system.weights[:, : mesh.x.nodes].ravel()) @ nodes
    absorbing = sides.T @ sparse.diags_array(system.side_weights) @ sides
    return (sparse.kron(kz, mx) + sparse.kron(mz, kx) - mass - 1j * absorbing).tocsr()


def random_load(shared):
    mesh = shared.mesh
    free = np.unique(mesh.element_unknowns)
    free = free[free >= mesh.shape[1]]
    load = np.zeros((2, *mesh.shape), shared.dtype)
    load.reshape(2, -1)[:, free] = np.random.default_rng(1).normal(size=(2, len(free)))
    return load, free


def complex_values(grids, places):
    real, imag = grids.reshape(2, -1)[:, places]
    return real + 1j * imag


def superlu(mesh, system, load, free):
    rows = free // mesh.shape[1] * mesh.x.slots + free % mesh.shape[1]
    matrix = sparse_matrix(mesh, system)[rows][:, rows].tocsc()
    return spsolve(matrix, complex_values(load, free).astype(complex), "MMD_AT_PLUS_A")


@pytest.mark.parametrize(("scheme", "down", "across"), MESHES)
@pytest.mark.parametrize(("dtype", "limit"), [(np.float64, 1e-10), (np.float32, 1e-3)])
def test_it_agrees_with_superlu(scheme, down, across, dtype, limit, relative_error):
    mesh = Mesh(Axis(scheme, 40.0 * down, down), Axis(scheme, 50.0 * across, across))
    shared = Discretisation(mesh, (9, 12), 3, dtype)
    system = make_system(shared, np.random.default_rng(0).uniform(1500, 4000, (9, 12)), 20)
    load, free = random_load(shared)
    true = superlu(mesh, system, load, free)
    # Whatever the memory held before must not matter.
    workspace = Workspace()
    workspace.take([4_000_000], dtype)[0].fill(np.nan)
    substitute_one(factorise(shared, system, workspace), load)
    assert relative_error(complex_values(load, free), true) < limit


def test_finite_differences_are_the_compact_stencil():
    scheme = schemes.finite_differences()
    line = Axis(scheme, 14.0, 2)  # steps of 1 m
    stiffness = line.assembled(scheme.stiffness / line.step).toarray()
    mass = line.assembled(scheme.mass * line.step).toarray()
    for row in range(1, 14):
        assert stiffness[row, row - 1 : row + 2] == pytest.approx([-1, 2, -1])
        assert mass[row, row - 1 : row + 2] == pytest.approx(np.array([1, 10, 1]) / 12)
    assert np.count_nonzero(np.triu(stiffness, 2).round(12) + np.triu(mass, 2).round(12)) == 0


def resonance(scheme, side, elements=1):
    """The frequency at which a 2000 m/s square of elements, held at its rim, rings."""
    axis = Axis(scheme, side * elements, elements)
    stiffness = axis.assembled(scheme.stiffness / side).toarray()[1:-1, 1:-1]
    mass = axis.assembled(scheme.mass * side).toarray()[1:-1, 1:-1]
    return 2000 * np.sqrt(2 * linalg.eigvalsh(stiffness, mass)[0]) / (2 * np.pi)


@pytest.mark.parametrize("elements", [1, 2], ids=["each element", "each four elements"])
def test_an_exact_resonance_is_detected_and_repaired(elements, relative_error):
    scheme = schemes.spectral_elements(7)
    mesh = Mesh(*[Axis(scheme, 800.0, 8)] * 2)
    shared = Discretisation(mesh, (2, 2), 3, np.float64)
    system = make_system(shared, np.full((2, 2), 2000.0), resonance(scheme, 100.0, elements))
    load, free = random_load(shared)
    task = shared.operators, system, factorise(shared, system, Workspace()), load, 1e-12
    with pytest.raises(ResidualTooLarge):
        solve_checked(*task, refinements=0)
    field, _ = solve_checked(*task, refinements=6)
    assert relative_error(complex_values(field, free), superlu(mesh, system, load, free)) < 1e-10


@pytest.mark.parametrize("count", [1, 6])
def test_solve_is_right_when_every_element_resonates(count, exact, relative_error):
    frequency = resonance(schemes.hdg(8), 100.0)
    sources, receivers = [(35 + 60 * i, 45) for i in range(count)], [(480, 200), (10, 380)]
    job = {"spacing": (500, 400), "frequency": frequency, "receivers": receivers}
    ours = solve(
        np.full((2, 2), 2000), **job, sources=sources, method="hdg", order=8, mesh_size=100
    )
    true = [exact(2 * np.pi * frequency / 2000, (500, 400), s, receivers) for s in sources]
    assert relative_error(ours, true) < 1e-4


@pytest.mark.parametrize("count", [1, 6])
@pytest.mark.parametrize("spoilt", [[np.float32], [np.float32, np.float64]], ids=["single", "both"])
def test_spoilt_factors_never_give_an_answer(count, spoilt, monkeypatch, relative_error):
    job = {"spacing": 10, "frequency": 15, "sources": [(30 + 50 * i, 25) for i in range(count)]}
    speed = np.random.default_rng(0).uniform(2000, 2500, (30, 40))
    true = solve(speed, **job, tolerance=1e-5)

    def spoil(shared, system, workspace):
        factors = factorise(shared, system, workspace)
        if shared.dtype in spoilt:
            factors.rows.fill(0.1)
        return factors

    monkeypatch.setattr(adaptive, "factorise", spoil)
    if np.float64 in spoilt:
        with pytest.raises(ResidualTooLarge, match="residual"):
            solve(speed, **job)
    else:
        assert relative_error(solve(speed, **job), true) < 1e-3


def test_narrower_vectors_give_the_same_field(tmp_path, relative_error):
    job = "wavecast.solve(wavecast.sample_speeds(1), spacing=10, frequency=15, sources=(0, 10))"
    script = f"import numpy, sys, wavecast; numpy.save(sys.argv[1], {job})"
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    for name, environment in (("generic", generic), ("host", os.environ)):
        subprocess.run([sys.executable, "-c", script, tmp_path / name], env=environment, check=True)
    assert relative_error(*(np.load(tmp_path / f"{n}.npy") for n in ("generic", "host"))) < 1e-4
