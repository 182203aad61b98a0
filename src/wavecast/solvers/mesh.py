"""A rectangle cut into equal elements, and the places of its unknowns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wavecast.simd import padded
from wavecast.solvers.schemes import Array, Scheme, gauss, lagrange

type Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Axis:
    """Equal 1-D elements end to end, from 0 to `length` m, between a matched layer's slots."""

    scheme: Scheme
    length: float
    elements: int
    before: int = 0
    after: int = 0

    @property
    def step(self) -> float:
        return self.length / self.elements

    @property
    def slots(self) -> int:
        return self.before + self.elements * (self.scheme.slots - 1) + 1 + self.after

    @property
    def nodes(self) -> int:
        return self.elements * len(self.scheme.nodes)

    @cached_property
    def element_slots(self) -> Indices:
        """(elements, slots of one)."""
        count = self.scheme.slots
        return self.before + np.arange(self.elements)[:, None] * (count - 1) + np.arange(count)

    @cached_property
    def node_weights(self) -> Array:
        return np.tile(self.scheme.weights * self.step, self.elements)

    @property
    def clear_of_layer(self) -> NDArray[np.bool_]:
        """Which slots no block of a matched layer holds."""
        slot, (first, last) = np.arange(self.slots), self.element_slots.flat[[0, -1]]
        return ((slot > first) | (not self.before)) & ((slot < last) | (not self.after))

    def locate(self, positions: Array) -> tuple[Indices, Array]:
        """Each position's element, and its place in that element from 0 to 1."""
        element = np.minimum(positions / self.step, self.elements - 1).astype(np.intp)
        return element, positions / self.step - element

    def values_at(self, positions: Array) -> sparse.csr_array:
        """(positions, slots): the map from unknowns to pressures."""
        element, place = self.locate(positions)
        return _rows(self.scheme.basis(place), self.element_slots[element], self.slots)

    def values_at_nodes(self) -> sparse.csr_array:
        """(nodes, slots)."""
        values = np.tile(self.scheme.basis(self.scheme.nodes), (self.elements, 1))
        return _rows(values, self.element_slots.repeat(len(self.scheme.nodes), 0), self.slots)

    def assembled(self, local: Array) -> sparse.csr_array:
        """(slots, slots): the sum of one element matrix over all elements."""
        rows, columns = np.broadcast_arrays(
            self.element_slots[:, :, None], self.element_slots[:, None, :]
        )
        values = np.broadcast_to(local, rows.shape)
        places = rows.ravel(), columns.ravel()
        return sparse.csr_array((values.ravel(), places), (self.slots, self.slots))

    def diagonal(self) -> tuple[Array, Array, NDArray[np.bool_]]:
        """For each slot: its stiffness, its lumped mass, and whether it is a probe."""
        scheme, solved = self.scheme, self.scheme.solved
        masses = scheme.mass.diagonal().copy()
        masses[solved] = scheme.mass[np.ix_(solved, solved)].sum(axis=1)
        probes = np.zeros(self.slots, bool)
        probes[self.element_slots] = True
        probes[self.element_slots[:, solved]] = False
        stiffness = self.assembled(scheme.stiffness / self.step).diagonal()
        return stiffness, self.assembled(np.diag(masses * self.step)).diagonal(), probes

    def quadrature(self, breaks: Array, count: int) -> tuple[Array, sparse.csc_array]:
        """Points, and the map from f there to the nodes' weights ∫ f cardinal.

        Each row of `breaks` is for another f, which is smooth between them. The map takes the
        rows' points in turn, and gives their nodes in turn.
        """
        pieces = (np.arange(self.elements)[:, None] + self.scheme.pieces[:-1]).ravel() * self.step
        pieces = np.tile(np.append(pieces, self.length), (len(breaks), 1))
        ends = np.sort(np.hstack([breaks.clip(0, self.length), pieces]))
        (places, weights), spans = gauss(count), np.diff(ends)[..., None]
        points = (ends[:, :-1, None] + spans * places).reshape(len(breaks), -1)
        element, place = self.locate(points)
        values = self.scheme.cardinals(place.ravel()) * (spans * weights).reshape(-1, 1)
        element += self.elements * np.arange(len(breaks))[:, None]
        columns = element.reshape(-1, 1) * values.shape[1] + np.arange(values.shape[1])
        return points, _rows(values, columns, len(breaks) * self.nodes).T

    def cell_quadrature(self, cells: int, count: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Maps that integrate a function of the speed, which has a kink at each of its nodes.

        The first interpolates the speed to `count` Gauss points in each of its cells. The second
        takes a function's values there to the weights of this axis's nodes.
        """
        places, _ = gauss(count)
        cell = np.arange(cells).repeat(count)
        linear = np.tile(np.column_stack([1 - places, places]), (cells, 1))
        interpolation = _rows(linear, cell[:, None] + np.arange(2), cells + 1)

        exact = (len(self.scheme.nodes) + count) // 2
        (points,), integrals = self.quadrature(np.linspace(0, self.length, cells + 1)[None], exact)
        position = points / self.length * cells
        cell = np.minimum(position, cells - 1).astype(np.intp)
        columns = cell[:, None] * count + np.arange(count)
        polynomials = _rows(lagrange(places, position - cell), columns, cells * count)
        return interpolation, (polynomials.T @ integrals.T).T


def _rows(values: Array, columns: Indices, width: int) -> sparse.csr_array:
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(values), width))


@dataclass(frozen=True)
class Mesh:
    """Two axes of one scheme. Unknowns lie on a padded (z slots, x slots) grid, row by row.

    Its edges are the complex parts of the matrix: the elements' sides where they absorb, or else
    the blocks of a matched layer. Elements and blocks lie in the cells of a coarser grid.
    """

    z: Axis
    x: Axis
    layer: tuple[float, ...] = ()  # the thicknesses of a matched layer's sheets

    @property
    def scheme(self) -> Scheme:
        return self.z.scheme

    @property
    def shape(self) -> tuple[int, int]:
        return self.z.slots, padded(self.x.slots)

    @cached_property
    def local_slots(self) -> tuple[Indices, Indices]:
        """The z and x slot of each unknown of an element, those that it shares last."""
        _, *inner, last = solved = self.scheme.solved.tolist()
        along = solved if self.scheme.has_corners else inner
        slots = [(i, j) for i in inner for j in inner]
        slots += [(i, j) for i in (0, last) for j in along]
        slots += [(i, j) for j in (0, last) for i in inner]
        z, x = np.array(slots).T
        return z, x

    @cached_property
    def element_unknowns(self) -> Indices:
        """(elements, unknowns of one), the elements row by row."""
        z, x = self.local_slots
        rows, columns = self.z.element_slots[:, None, z], self.x.element_slots[None, :, x]
        return (rows * self.shape[1] + columns).reshape(-1, len(z))

    @property
    def layer_blocks(self) -> int:
        """How many lie between the elements and the outside."""
        return self.z.after // self.scheme.steps

    @cached_property
    def edge_places(self) -> Indices:
        """(edges, slots of one): the left side, the right, then the bottom.

        A layer's blocks run outwards from each side of an element, and so do a block's slots. The
        left and the right side go on down through the corners.
        """
        z, x, width = self.z.element_slots, self.x.element_slots, self.shape[1]
        left, right, bottom = x[0, 0], x[-1, -1], z[-1, -1]
        outwards = np.zeros((1, 1), np.intp)
        if self.layer:
            steps, solved = self.scheme.steps, self.scheme.solved
            outwards = steps * np.arange(self.layer_blocks)[:, None] + np.arange(steps + 1)
            z, x = np.r_[z[:, solved], bottom + outwards], x[:, solved]
        sides = (
            (z * width, left - outwards),
            (z * width, right + outwards),
            (x, (bottom + outwards) * width),
        )
        places = [along[:, None, :, None] + across[:, None, :] for along, across in sides]
        return np.concatenate(places).reshape(-1, x.shape[1] * outwards.shape[1])

    @cached_property
    def edge_slots(self) -> Indices:
        """Which slots of an edge hold an unknown."""
        if self.layer:
            return np.arange(self.edge_places.shape[1])
        return self.scheme.solved if self.scheme.has_corners else self.scheme.solved[1:-1]

    @property
    def edge_unknowns(self) -> Indices:
        return self.edge_places[:, self.edge_slots]

    @cached_property
    def cell_elements(self) -> Indices:
        """(rows, columns) of cells: the element in each, or -1."""
        elements = np.arange(self.z.elements * self.x.elements).reshape(self.z.elements, -1)
        blocks = self.layer_blocks
        return np.pad(elements, ((0, blocks), (blocks, blocks)), constant_values=-1)

    @cached_property
    def edge_cells(self) -> Indices:
        """The cell that each edge bounds or fills, counted row by row."""
        cells = np.arange(self.cell_elements.size).reshape(self.cell_elements.shape)
        blocks, depth = self.layer_blocks, max(1, self.layer_blocks)
        bottom = cells[-depth:, blocks : blocks + self.x.elements].T
        return np.concatenate([cells[:, depth - 1 :: -1], cells[:, -depth:], bottom]).ravel()
