"""Moving many sources' numbers between patches, fields, and the rows of a route."""

from typing import Any

from numpy.typing import NDArray

from wavecast.simd import Pointer, at, inlined, kernel, loop_kernel
from wavecast.solvers.mesh import Indices

# Rows of a route that stay in the L1 cache while all their sources are read.
CACHED_ROWS = 32


@loop_kernel
def add_loads(
    loads: NDArray[Any], places: Indices, columns: int, weights: NDArray[Any], grids: NDArray[Any]
) -> None:
    """Add a weighted sum of the sources' patches to one field."""
    _, _, rows, width = loads.shape
    for source in range(len(loads)):
        for i in range(rows if weights[source] != 0 else 0):
            row, total = at(loads, (2 * source * rows + i) * width), at(grids, places[source, i, 0])
            _add_multiple(total, grids.size // 2, weights[source], row, rows * width, columns)


@kernel
def subtract_fields(fields: NDArray[Any], weights: NDArray[Any], total: NDArray[Any]) -> None:
    """Take a weighted sum of the sources' fields from one field."""
    size = total.size // 2
    for source in range(len(fields)):
        _add_multiple(
            at(total, 0), size, -weights[source], at(fields, 2 * source * size), size, size
        )


@inlined
def _add_multiple(
    total: Pointer, total_imag: int, weight: complex, term: Pointer, term_imag: int, count: int
) -> None:
    for i in range(count):
        total[i] += weight.real * term[i] - weight.imag * term[term_imag + i]
    for i in range(count):
        total[total_imag + i] += weight.real * term[term_imag + i] + weight.imag * term[i]


@kernel
def move_patches(
    patches: NDArray[Any], entries: Indices, values: NDArray[Any], to_route: bool
) -> None:
    """Between the sources' patches and the rows of a route."""
    size, count = patches.shape[2] * patches.shape[3], values.shape[2]
    for i in range(len(entries)):
        source, place, row = entries[i, 0], entries[i, 1], entries[i, 2]
        patch, value = at(patches, 2 * source * size + place), at(values, 2 * row * count + source)
        _move(patch, size, value, count, to_route)


@kernel
def move_fields(
    fields: NDArray[Any], entries: Indices, values: NDArray[Any], to_route: bool
) -> None:
    """Between a field for each source and the rows of a route."""
    size, count = fields.shape[2] * fields.shape[3], values.shape[2]
    for start in range(0, len(entries), CACHED_ROWS):
        for source in range(len(fields)):
            field, column = at(fields, 2 * source * size), at(values, source)
            for i in range(start, min(start + CACHED_ROWS, len(entries))):
                value = at(column, 2 * count * entries[i, 1])
                _move(at(field, entries[i, 0]), size, value, count, to_route)


@inlined
def _move(own: Pointer, own_imag: int, value: Pointer, value_imag: int, to_route: bool) -> None:
    if to_route:
        value[0], value[value_imag] = own[0], own[own_imag]
    else:
        own[0], own[own_imag] = value[0], value[value_imag]


@loop_kernel
def add_to_patches(
    fields: NDArray[Any], row_of: Indices, places: Indices, patches: NDArray[Any]
) -> None:
    """Each source's field, of which `row_of` finds the rows of the grid, onto its own patch."""
    (_, _, height, width), (_, _, rows, columns) = fields.shape, patches.shape
    for source in range(len(patches)):
        for i in range(rows):
            row, column = divmod(places[source, i, 0], width)
            for plane in range(2 * source, 2 * source + (2 if row_of[row] >= 0 else 0)):
                field = at(fields, (plane * height + row_of[row]) * width + column)
                patch = at(patches, (plane * rows + i) * columns)
                for j in range(min(columns, width - column)):
                    patch[j] += field[j]
