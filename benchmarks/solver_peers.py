"""SuperLU and MUMPS on assembled spectral-element systems, with every setting that helps them."""

import itertools
from dataclasses import dataclass
from functools import partial

import mumps
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from wavecast.solvers import dissection
from wavecast.solvers.discretisation import Discretisation
from wavecast.solvers.factorisation import Workspace, factorise
from wavecast.solvers.loads import Loads
from wavecast.solvers.substitution import substitute_one
from wavecast.solvers.system import make_system

PRECISIONS = (np.complex64, np.complex128)


@dataclass
class Assembled:
    """A x = b, a column a source, with the unknowns in wavecast's nested-dissection order."""

    matrix: sparse.csc_array
    load: np.ndarray
    solution: np.ndarray  # for the first source


def assemble(shared: Discretisation, loads: Loads, problem, speed, condensed: bool) -> Assembled:
    """One medium's system: whole, or with each element's interior already eliminated."""
    mesh, scheme = shared.mesh, shared.mesh.scheme
    system = make_system(shared, speed, problem.frequency)
    patches = loads(system, problem.source_wavenumbers(speed))
    load = np.zeros((len(patches), shared.masses.size), complex)
    for row, places, (real, imag) in zip(load, loads.places, patches, strict=True):
        row[places] = real + 1j * imag
    grids = np.array([load[0].real, load[0].imag]).reshape(2, *mesh.shape)
    substitute_one(factorise(shared, system, Workspace()), grids)
    real, imag = grids.reshape(2, -1)

    blocks, unknowns = _element_matrices(mesh, system.weights), mesh.element_unknowns
    if condensed:
        inner = (scheme.slots - 2) ** 2
        coupling = np.linalg.solve(blocks[:, :inner, :inner], blocks[:, :inner, inner:])
        for row in load:
            loaded = np.flatnonzero((interiors := row[unknowns[:, :inner]]).any(axis=1))
            passed = np.einsum("eij,ei->ej", coupling[loaded], interiors[loaded])
            np.subtract.at(row, unknowns[loaded, inner:], passed)
        blocks = blocks[:, inner:, inner:] - blocks[:, inner:, :inner] @ coupling
        unknowns = unknowns[:, inner:]
    matrix = _summed(blocks, unknowns, shared.masses.size)
    matrix = matrix + _summed(system.edge_matrices, mesh.edge_places, shared.masses.size)

    tree = shared.dissection
    spans = tree.fronts[:, [dissection.LISTED_AT, dissection.PIVOTS]]
    order = np.concatenate([tree.unknowns[start : start + count] for start, count in spans])
    order = order[np.isin(order, unknowns)]
    matrix = matrix[order][:, order].tocsc()
    matrix.sort_indices()
    return Assembled(matrix, load[:, order].T, (real + 1j * imag)[order, None])


def _element_matrices(mesh, weights):
    scheme, (z, x) = mesh.scheme, mesh.local_slots
    count = len(scheme.nodes)
    weights = weights[:, : mesh.x.nodes].reshape(mesh.z.elements, count, -1, count)
    basis = scheme.basis(scheme.nodes)
    pairs = (basis[:, :, None] * basis[:, None, :]).reshape(count, -1)
    mass = pairs.T @ weights.swapaxes(1, 2).reshape(-1, count, count) @ pairs
    mass = mass[:, z[:, None] * scheme.slots + z, x[:, None] * scheme.slots + x]
    down, across, aspect = np.ix_(z, z), np.ix_(x, x), mesh.x.step / mesh.z.step
    stiffness = scheme.stiffness[down] * scheme.mass[across] * aspect
    return stiffness + scheme.mass[down] * scheme.stiffness[across] / aspect - mass


def _summed(blocks, unknowns, size):
    rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
    return sparse.csr_array((blocks.ravel(), (rows.ravel(), columns.ravel())), (size, size))


class SuperLU:
    """SciPy's SuperLU. It cannot keep an analysis, so it is handed the matrix already ordered."""

    settings = list(itertools.product(PRECISIONS, ("dissection", "MMD_AT_PLUS_A"), (4, 12)))

    def __init__(self, first: Assembled, dtype, ordering, panel):
        self.dtype, self.panel = dtype, panel
        self.order = np.arange(len(first.load))
        if ordering != "dissection":
            self.order = np.argsort(self._factor(first.matrix, ordering).perm_c)

    def _factor(self, matrix, ordering="NATURAL"):
        options = {"SymmetricMode": True, "Equil": False}
        return splu(matrix, ordering, 0, relax=1, panel_size=self.panel, options=options)

    def prepare(self, system: Assembled):
        """Returns the part to be timed: factor and solve."""
        matrix = system.matrix[self.order][:, self.order].astype(self.dtype).tocsc()
        matrix.sort_indices()
        load, back = system.load[self.order].astype(self.dtype), np.argsort(self.order)
        return lambda: self._factor(matrix).solve(load)[back]


class MUMPS:
    """Symmetric LDLᵀ with the analysis reused, and neither scaling nor a pivot search."""

    settings = list(
        itertools.product(PRECISIONS, sorted(set(mumps.possible_orderings()) - {"auto"}))
    )

    def __init__(self, first: Assembled, dtype, ordering):
        self.dtype, self.context = dtype, mumps.Context()
        self.context.set_matrix(first.matrix.astype(dtype), symmetric=True)
        control = self.context.mumps_instance.icntl
        control[6], control[8], control[12] = 0, 0, 1
        self.analyse = partial(self.context.analyze, ordering=ordering)
        self.analyse()

    def prepare(self, system: Assembled, sparse_load=False):
        values = sparse.triu(sparse.coo_array(system.matrix)).data.astype(self.dtype)
        load = system.load.astype(self.dtype, order="F")
        load = sparse.csc_array(load) if sparse_load else load

        def run():
            self.context.data[:] = values
            self.context.factor(reuse_analysis=True, pivot_tol=0)
            return self.context.solve(load)

        return run
