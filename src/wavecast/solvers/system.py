"""The linear system of a mesh, and of one medium on it.

In weak form, ∫ ∇p·∇v - ∫ k² p v - i ∮ k p v = load(v), the last integral along the absorbing
sides. Complex fields are held as grids of shape (2, rows, padded columns): real, imaginary.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wavecast.solvers.banded import banded, map_axes, padded_grids
from wavecast.solvers.condensation import element_tables
from wavecast.solvers.dissection import dissect
from wavecast.solvers.mesh import Mesh
from wavecast.solvers.simd import at, kernel


class Discretisation:
    """All that media of one grid share on one mesh, in one precision.

    Args:
        speed_shape: (nz, nx) of the media.
        cell_points: Gauss points an axis in each of their cells, at which k² is evaluated.
    """

    def __init__(
        self, mesh: Mesh, speed_shape: tuple[int, int], cell_points: int, dtype: type[np.floating]
    ) -> None:
        self.mesh, self.dtype = mesh, dtype
        self.identity = mesh, speed_shape, cell_points, dtype
        (nz, nx), axes, scheme = speed_shape, (mesh.z, mesh.x), mesh.scheme

        def both(matrices: Any) -> tuple[Any, Any]:
            z, x = matrices
            return banded(z, dtype), banded(x, dtype)

        z_points, z_weights = mesh.z.cell_quadrature(nz - 1, cell_points)
        x_points, x_weights = mesh.x.cell_quadrature(nx - 1, cell_points)
        self.to_cell_points = both([z_points, x_points])
        self.to_weights = both([z_weights, x_weights])
        self.to_side_points = sparse.block_diag([z_points, z_points, x_points], "csr")
        self.to_side_weights = sparse.block_diag([z_weights, z_weights, x_weights], "csr")
        self.edge_basis = scheme.basis(scheme.nodes)

        at_nodes = [axis.values_at_nodes() for axis in axes]
        self.to_nodes = both(at_nodes)
        self.from_nodes = both(matrix.T for matrix in at_nodes)
        self.stiffness = both(axis.assembled(scheme.stiffness / axis.step) for axis in axes)
        self.mass = both(axis.assembled(scheme.mass * axis.step) for axis in axes)

        self.dissection = dissect(mesh)
        self.tables = element_tables(mesh, self.dissection.elements, dtype)

        (z_eigenvalues, z_masses), (x_eigenvalues, x_masses) = (axis.diagonal() for axis in axes)
        masses = np.outer(z_masses, x_masses)
        self.root_masses = padded_grids(np.sqrt(masses), dtype)
        diagonal = (z_eigenvalues[:, None] + x_eigenvalues) * masses
        probed = diagonal > 0
        #: 1 where the grid holds an unknown of the factorised system, else 0.
        self.solved = padded_grids(~probed, dtype)
        #: Where it holds a probe, roughly the inverse of A there; else 0.
        self.probe_inverse = padded_grids(probed / np.where(probed, diagonal, 1), dtype)

    def system(self, speed: NDArray[np.floating], frequency: float) -> "System":
        """The system of one (nz, nx) medium."""
        inverse_k = speed.astype(float) / (2 * np.pi * frequency)
        squares = map_axes(*self.to_cell_points, padded_grids(inverse_k[None], self.dtype))
        _invert_squares(squares[0], self.to_cell_points[1].rows)
        sides = np.concatenate([inverse_k[:, 0], inverse_k[:, -1], inverse_k[-1]])
        side_weights = self.to_side_weights @ (1 / (self.to_side_points @ sides))
        basis = self.edge_basis
        edges = -(basis.T * side_weights.reshape(-1, 1, len(basis))) @ basis
        weights = map_axes(*self.to_weights, squares)[0]
        return System(self, weights, side_weights, edges.astype(self.dtype))


@dataclass(frozen=True)
class System:
    """The matrix A of one medium, which is never assembled.

    Attributes:
        weights: ∫ k² cardinal, on the grid of nodes.
        side_weights: ∮ k cardinal, at the nodes of the left side, the right and the bottom.
        edge_matrices: The imaginary part of A, for each absorbing edge.
    """

    discretisation: Discretisation
    weights: NDArray[Any]
    side_weights: NDArray[np.float64]
    edge_matrices: NDArray[Any]

    def residual(self, load: NDArray[Any], field: NDArray[Any]) -> NDArray[Any]:
        """load - A field, by a route that shares no step with the elimination."""
        shared = self.discretisation
        (z_stiffness, x_stiffness), (z_mass, x_mass) = shared.stiffness, shared.mass
        at_nodes = map_axes(*shared.to_nodes, field)
        at_nodes *= self.weights
        residual = map_axes(*shared.from_nodes, at_nodes)
        residual -= map_axes(z_stiffness, x_mass, field)
        residual -= map_axes(z_mass, x_stiffness, field)
        residual += load
        _subtract_edges(residual, shared.mesh.edge_places, self.edge_matrices, field)
        residual[:, 0] = 0
        return residual


@kernel
def _invert_squares(grid: NDArray[Any], columns: int) -> None:
    for i in range(len(grid)):
        row = at(grid, i * grid.shape[1])
        for j in range(columns):
            row[j] = np.float32(1) / (row[j] * row[j])


@kernel
def _subtract_edges(
    residual: NDArray[Any], unknowns: NDArray[np.intp], matrices: NDArray[Any], field: NDArray[Any]
) -> None:
    plane = field.shape[1] * field.shape[2]
    out, values = at(residual, 0), at(field, 0)
    for edge in range(len(unknowns)):
        for i in range(unknowns.shape[1]):
            for j in range(unknowns.shape[1]):
                row, column, entry = unknowns[edge, i], unknowns[edge, j], matrices[edge, i, j]
                out[row] += entry * values[plane + column]
                out[plane + row] -= entry * values[column]
