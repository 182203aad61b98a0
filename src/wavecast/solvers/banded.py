"""Banded maps along each axis of a grid: interpolation, quadrature and differences."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from wavecast.solvers.products import View, set_product
from wavecast.solvers.simd import PAD, aligned_empty, aligned_zeros, at, kernel, padded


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


def padded_grids(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """A copy whose rows are filled with zeros to whole vectors."""
    grids = aligned_zeros((*values.shape[:-1], padded(values.shape[-1])), dtype)
    grids[..., : values.shape[-1]] = values
    return grids


def map_axes(z: Banded, x: Banded, grids: NDArray[Any]) -> NDArray[Any]:
    """Z G Xᵀ for each G of contiguous (count, rows, padded columns) grids; padded likewise."""
    out = aligned_empty((len(grids), z.rows, padded(x.rows)), grids.dtype)
    strip = aligned_zeros((PAD, grids.shape[2]), grids.dtype)
    _map_axes(*z[:3], *x[:3], grids, strip, out)
    return out


@kernel
def _map_axes(
    z_panels: NDArray[Any],
    z_starts: NDArray[np.intp],
    z_widths: NDArray[np.intp],
    x_panels: NDArray[Any],
    x_starts: NDArray[np.intp],
    x_widths: NDArray[np.intp],
    grids: NDArray[Any],
    strip: NDArray[Any],
    out: NDArray[Any],
) -> None:
    count, height, width = grids.shape
    _, out_height, out_width = out.shape
    for grid in range(count):
        for i in range(len(z_starts)):
            rows = min(PAD, out_height - i * PAD)
            set_product(
                View(at(strip, 0), width, 1, 0),
                View(at(z_panels, i * z_panels.shape[1] * PAD), 1, PAD, 0),
                View(at(grids, (grid * height + z_starts[i]) * width), width, 1, 0),
                rows,
                width,
                z_widths[i],
            )
            result = at(out, (grid * out_height + i * PAD) * out_width)
            for j in range(len(x_starts)):
                set_product(
                    View(at(result, j * PAD), out_width, 1, 0),
                    View(at(strip, x_starts[j]), width, 1, 0),
                    View(at(x_panels, j * x_panels.shape[1] * PAD), PAD, 1, 0),
                    rows,
                    PAD,
                    x_widths[j],
                )
