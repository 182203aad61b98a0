"""Banded maps along each axis of a grid: interpolation, quadrature and differences."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from wavecast.simd import (
    PAD,
    Pointer,
    aligned_empty,
    aligned_zeros,
    at,
    inlined,
    padded,
    routine,
    subroutine,
)
from wavecast.solvers.products import View, corner, set_product, subtract_product


class Banded(NamedTuple):
    """A matrix as dense panels of PAD rows, each over just the columns that it touches."""

    panels: NDArray[Any]  # (panel, column - start, row)
    starts: NDArray[np.intp]
    widths: NDArray[np.intp]
    rows: int


def banded(matrix: sparse.sparray, dtype: DTypeLike) -> Banded:
    entries = sparse.csr_array(matrix).tocoo()
    entries.eliminate_zeros()
    count = padded(matrix.shape[0]) // PAD
    panel, row = np.divmod(entries.row, PAD)
    starts, stops = np.full(count, matrix.shape[1]), np.zeros(count, np.intp)
    np.minimum.at(starts, panel, entries.col.astype(np.intp))
    np.maximum.at(stops, panel, entries.col.astype(np.intp) + 1)
    starts = np.minimum(starts, stops)
    panels = aligned_zeros((count, int((stops - starts).max()), PAD), dtype)
    panels[panel, entries.col - starts[panel], row] = entries.data
    return Banded(panels, starts, stops - starts, matrix.shape[0])


def unbanded(matrix: Banded, columns: int) -> sparse.csr_array:
    panel, offset, row = found = np.nonzero(matrix.panels)
    places = panel * PAD + row, matrix.starts[panel] + offset
    return sparse.csr_array((matrix.panels[found], places), (matrix.rows, columns))


def transposed_banded(matrix: Banded, columns: int) -> Banded:
    return banded(unbanded(matrix, columns).T, matrix.panels.dtype)


def padded_grids(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """A copy whose rows are filled with zeros to whole vectors."""
    grids = aligned_zeros((*values.shape[:-1], padded(values.shape[-1])), dtype)
    grids[..., : values.shape[-1]] = values
    return grids


@routine
def map_axes(z: Banded, x: Banded, grids: NDArray[Any]) -> NDArray[Any]:
    """Z G Xᵀ for each G of contiguous (count, rows, padded columns) grids; padded likewise."""
    out = aligned_empty((len(grids), z.rows, padded(x.rows)), grids.dtype)
    _map_axes(z, x, grids, aligned_empty((PAD, grids.shape[2]), grids.dtype), out, False)
    return out


@routine
def subtract_mapped(z: Banded, x: Banded, grids: NDArray[Any], out: NDArray[Any]) -> None:
    """out -= Z G Xᵀ."""
    _map_axes(z, x, grids, aligned_empty((PAD, grids.shape[2]), grids.dtype), out, True)


@inlined
def map_line(matrix: Banded, values: Pointer, stride: int, out: Pointer) -> None:
    """The matrix times one vector, whose entries lie `stride` apart."""
    for row in range(matrix.rows):
        panel, total = row // PAD, 0.0
        for j in range(matrix.widths[panel]):
            total += (
                matrix.panels[panel, j, row % PAD] * values[(matrix.starts[panel] + j) * stride]
            )
        out[row] = total


@subroutine
def _map_axes(
    z: Banded,
    x: Banded,
    grids: NDArray[Any],
    strip: NDArray[Any],
    out: NDArray[Any],
    subtract: bool,
) -> None:
    count, height, width = grids.shape
    _, out_height, out_width = out.shape
    half = View(at(strip, 0), width, 1, 0)
    for grid in range(count):
        for i in range(len(z.starts)):
            rows = min(PAD, out_height - i * PAD)
            a = View(at(z.panels, i * z.panels.shape[1] * PAD), 1, PAD, 0)
            b = View(at(grids, (grid * height + z.starts[i]) * width), width, 1, 0)
            set_product(half, a, b, rows, width, z.widths[i])
            for j in range(len(x.starts)):
                a = corner(half, 0, x.starts[j])
                b = View(at(x.panels, j * x.panels.shape[1] * PAD), PAD, 1, 0)
                c = View(
                    at(out, (grid * out_height + i * PAD) * out_width + j * PAD), out_width, 1, 0
                )
                if subtract:
                    subtract_product(c, a, b, rows, PAD, x.widths[j])
                else:
                    set_product(c, a, b, rows, PAD, x.widths[j])
