"""The rows of elements that hold receivers, and the detail that the mesh misses there.

Much of a survey's error is that detail. Unlike the error that it spreads, it takes no solve.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import at, routine
from wavecast.solvers.banded import banded
from wavecast.solvers.discretisation import Discretisation, Operators
from wavecast.solvers.mesh import Indices
from wavecast.solvers.schemes import Array
from wavecast.solvers.system import System, add_scattering


class Strip(NamedTuple):
    rows: Indices  # of the mesh's grid
    node_rows: Indices
    row_of: Indices  # for each row of the grid, its row in the strip or -1
    operators: Operators  # its maps of nodes and its probes, for these rows alone


def strip_at(shared: Discretisation, depths: Array) -> Strip:
    axis, whole = shared.mesh.z, shared.operators
    elements = np.unique(axis.locate(depths)[0])
    rows = np.unique(axis.element_slots[elements])
    node_rows = np.arange(axis.nodes).reshape(axis.elements, -1)[elements].ravel()
    row_of = np.full(axis.slots, -1)
    row_of[rows] = np.arange(len(rows))
    values = axis.values_at_nodes()[node_rows][:, rows]
    operators = whole._replace(
        to_nodes=(banded(values, shared.dtype), whole.to_nodes[1]),
        from_nodes=(banded(-values.T, shared.dtype), whole.from_nodes[1]),
        probe_inverse=whole.probe_inverse[rows],
    )
    return Strip(rows, node_rows, row_of, operators)


def add_detail(
    strip: Strip, system: System, loads: NDArray[Any], places: Indices, fields: NDArray[Any]
) -> None:
    """Fill in the probes of `fields`, (sources, 2, rows, columns), from the loads at `places`."""
    local = system._replace(weights=system.weights[strip.node_rows])
    _add_detail(strip.operators, strip.row_of, local, loads, places, fields)


@routine
def _add_detail(
    operators: Operators,
    row_of: Indices,
    system: System,
    loads: NDArray[Any],
    places: Indices,
    fields: NDArray[Any],
) -> None:
    _, _, height, width = fields.shape
    residual = np.empty(fields.shape[1:], fields.dtype)
    for source in range(len(fields)):
        residual.fill(0)
        for i in range(places.shape[1]):
            row, column = divmod(places[source, i, 0], width)
            for plane in range(2 if row_of[row] >= 0 else 0):
                for j in range(min(places.shape[2], width - column)):
                    residual[plane, row_of[row], column + j] = loads[source, plane, i, j]
        add_scattering(operators, system, fields[source], residual)
        for plane in range(2):
            field = at(fields, (2 * source + plane) * height * width)
            left, inverse = at(residual, plane * height * width), at(operators.probe_inverse, 0)
            for i in range(height * width):
                field[i] += left[i] * inverse[i]
