"""All that media of one grid share on one mesh, in one precision."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.banded import Banded, banded, padded_grids, unbanded
from wavecast.solvers.condensation import element_tables
from wavecast.solvers.dissection import dissect
from wavecast.solvers.mesh import Indices, Mesh

type Pair = tuple[Banded, Banded]  # along z, along x

# A probe along one axis is smooth along the other, so it meets only part of that stiffness; and
# it is softer than its diagonal, because the solved unknowns give way. Both were tuned.
SMOOTH_SHARE = 0.25
OVERSHOOT = 1.15


class Quadrature(NamedTuple):
    """From speeds to the weights of k² and of k."""

    to_cell_points: Pair
    to_weights: Pair
    edge_basis: NDArray[Any]  # (nodes, slots) of a 1-D element


class ReverseQuadrature(NamedTuple):
    """The transposes of a Quadrature's maps."""

    from_points: Pair
    from_weights: Pair
    along: list[tuple[Any, Any, Any]]  # for z and x, sparse: to points, from weights, from points


class Operators(NamedTuple):
    """What it takes to apply A to a field."""

    to_nodes: Pair
    from_nodes: Pair  # negated, so that subtracting it adds
    stiffness: Pair
    mass: Pair
    edge_places: Indices
    solved: NDArray[Any]  # 1 where the grid holds an unknown of the factorised system, else 0
    probe_inverse: NDArray[Any]  # where it holds a probe, roughly the inverse of A; else 0


class Discretisation:
    """For (nz, nx) speeds, with k² evaluated at `cell_points`² Gauss points in each cell."""

    def __init__(
        self, mesh: Mesh, speed_shape: tuple[int, int], cell_points: int, dtype: type[np.floating]
    ) -> None:
        self.mesh, self.dtype = mesh, dtype
        self.identity = mesh, speed_shape, cell_points, dtype
        self.dissection = dissect(mesh)
        self.tables = element_tables(mesh, self.dissection.elements, dtype)
        scheme, z, x = mesh.scheme, mesh.z, mesh.x

        z_points, z_weights = z.cell_quadrature(speed_shape[0] - 1, cell_points)
        x_points, x_weights = x.cell_quadrature(speed_shape[1] - 1, cell_points)
        edge_basis = np.ascontiguousarray(scheme.basis(scheme.nodes), dtype)
        self.quadrature = Quadrature(
            self._pair(z_points, x_points), self._pair(z_weights, x_weights), edge_basis
        )

        (z_stiffness, z_mass, z_probes), (x_stiffness, x_mass, x_probes) = (
            z.diagonal(),
            x.diagonal(),
        )
        probes = z_probes[:, None] | x_probes
        diagonal = np.outer(z_stiffness * np.where(z_probes, 1, SMOOTH_SHARE), x_mass)
        diagonal += np.outer(z_mass, x_stiffness * np.where(x_probes, 1, SMOOTH_SHARE))
        # A matched layer has no probes, so the residual of those that touch it would be false.
        probed = probes & z.clear_of_layer[:, None] & x.clear_of_layer
        self.masses = padded_grids(np.outer(z_mass, x_mass), dtype)
        z_values, x_values = z.values_at_nodes(), x.values_at_nodes()
        self.operators = Operators(
            self._pair(z_values, x_values),
            self._pair(-z_values.T, x_values.T),
            self._pair(*(axis.assembled(scheme.stiffness / axis.step) for axis in (z, x))),
            self._pair(*(axis.assembled(scheme.mass * axis.step) for axis in (z, x))),
            mesh.edge_places,
            padded_grids(~probes, dtype),
            padded_grids(OVERSHOOT * probed / np.where(probed, diagonal, 1), dtype),
        )

    @cached_property
    def masses_with_layer(self) -> NDArray[Any]:
        """`masses`, and those of a matched layer's sheets as if their thicknesses were real."""
        lumped = np.convolve(self.mesh.layer, [0.5, 0.5], "valid")
        (_, z, _), (_, x, _) = self.mesh.z.diagonal(), self.mesh.x.diagonal()
        z[-len(lumped) :] = x[-len(lumped) :] = x[len(lumped) - 1 :: -1] = lumped
        return padded_grids(np.outer(z, x), self.dtype)

    @cached_property
    def reverse_quadrature(self) -> ReverseQuadrature:
        along = []
        for points, weights, nodes in zip(*self.quadrature[:2], self.identity[1], strict=True):
            to_points, to_weights = unbanded(points, nodes), unbanded(weights, points.rows)
            along.append((to_points, to_weights.T.tocsr(), to_points.T.tocsr()))
        _, from_weights, from_points = zip(*along, strict=True)
        return ReverseQuadrature(self._pair(*from_points), self._pair(*from_weights), along)

    def _pair(self, along_z: Any, along_x: Any) -> Pair:
        return banded(along_z, self.dtype), banded(along_x, self.dtype)
