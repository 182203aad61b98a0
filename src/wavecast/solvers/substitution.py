"""Solving Uᵀ D U x = b in place: up the tree of fronts, then down it.

One right-hand side puts the vector lanes along the rows of U. Many put them across the
right-hand sides, and visit only the fronts between the sources and the receivers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import (
    PAD,
    Pointer,
    aligned_empty,
    at,
    inlined,
    kernel,
    lanes,
    load,
    store,
    total,
    zeros,
)
from wavecast.solvers import dissection as d
from wavecast.solvers.condensation import lane_view, substitute_elements
from wavecast.solvers.elimination import Factors, front_view
from wavecast.solvers.products import (
    TILE,
    View,
    corner,
    set_scaled_row,
    subtract_product,
    subtract_row_product,
    transposed,
)
from wavecast.solvers.routes import Route


@kernel
def substitute_one(factors: Factors, grids: NDArray[Any]) -> None:
    """`grids` is the real and the imaginary part."""
    fronts, unknowns, tables = factors.tree.fronts, factors.tree.unknowns, factors.tables
    _, height, width = grids.shape
    all_re, all_im = at(grids, 0), at(grids, height * width)
    re, im = at(factors.work, 0), at(factors.work, len(factors.work) // (2 * PAD) * PAD)
    step, element_rows, scratch = (
        lanes(re),
        at(factors.element_rows, 0),
        at(factors.element_work, 0),
    )
    substitute_elements(tables, element_rows, all_re, all_im, scratch, True)
    for index in range(len(fronts)):
        front = at(fronts, index * fronts.shape[1])
        own, size = at(unknowns, front[d.LISTED_AT]), front[d.SIZE]
        loaded = False
        for k in range(front[d.PIVOTS] if front[d.ELEMENT] < 0 else 0):
            loaded |= (all_re[own[k]] != 0) | (all_im[own[k]] != 0)
        if not loaded:
            continue
        _gather(re, im, all_re, all_im, own, size)
        upper = front_view(factors.rows, front, d.FACTOR_AT)
        for k in range(front[d.PIVOTS]):
            row, p, q = at(upper.data, k * upper.row), re[k], im[k]
            for j in range(k & -step, size, step):
                u = load(row, j)
                x, y = load(re, j) - p * u, load(im, j) - q * u
                if upper.imag:
                    v = load(row, j + upper.imag)
                    x, y = x + q * v, y - p * v
                store(re, j, x)
                store(im, j, y)
            inverse = at(factors.inverse_pivots, 2 * own[k])
            all_re[own[k]] = p * inverse[0] - q * inverse[1]
            all_im[own[k]] = p * inverse[1] + q * inverse[0]
        for k in range(front[d.PIVOTS], size):
            all_re[own[k]], all_im[own[k]] = re[k], im[k]

    for k in range(width):  # the free surface
        all_re[k] = all_im[k] = 0

    for index in range(len(fronts) - 1, -1, -1):
        front = at(fronts, index * fronts.shape[1])
        if front[d.ELEMENT] >= 0 or front[d.PIVOTS] == 0:
            continue
        own, size = at(unknowns, front[d.LISTED_AT]), front[d.SIZE]
        _gather(re, im, all_re, all_im, own, size)
        upper = front_view(factors.rows, front, d.FACTOR_AT)
        for k in range(front[d.PIVOTS] - 1, -1, -1):
            row, x, y = at(upper.data, k * upper.row), zeros(re), zeros(re)
            # Last the vector that holds the newest answer, so that the others need not wait.
            for j in range((size - 1) & -step, (k & -step) - 1, -step):
                u = load(row, j)
                x, y = x + u * load(re, j), y + u * load(im, j)
                if upper.imag:
                    v = load(row, j + upper.imag)
                    x, y = x - v * load(im, j), y + v * load(re, j)
            all_re[own[k]] = re[k] = re[k] - total(x)
            all_im[own[k]] = im[k] = im[k] - total(y)
    substitute_elements(tables, element_rows, all_re, all_im, scratch, False)


@inlined
def _gather(
    re: Pointer, im: Pointer, all_re: Pointer, all_im: Pointer, own: Pointer, size: int
) -> None:
    last = (size - 1) & -lanes(re)
    store(re, last, zeros(re))
    store(im, last, zeros(re))
    for k in range(size):
        re[k], im[k] = all_re[own[k]], all_im[own[k]]


def substitute_many(factors: Factors, way: Route, values: NDArray[Any]) -> None:
    """`values` is (rows of the route, 2, padded count). Only the wanted rows end as solutions."""
    widest = int(factors.tree.fronts[:, d.SIZE].max())
    _substitute_many(factors, way, aligned_empty((widest, *values.shape[1:]), values.dtype), values)


@kernel
def _substitute_many(
    factors: Factors, way: Route, scratch: NDArray[Any], values: NDArray[Any]
) -> None:
    fronts, unknowns, count = factors.tree.fronts, factors.tree.unknowns, values.shape[2]
    upward, downward, row_of = way.upward, way.downward, way.row_of
    everything = View(at(values, 0), 2 * count, 1, count)
    x = View(at(scratch, 0), 2 * count, 1, count)
    for visit in range(len(upward) + len(downward)):
        rising = visit < len(upward)
        index = upward[visit] if rising else downward[visit - len(upward)]
        front = at(fronts, index * fronts.shape[1])
        own, size, pivots = at(unknowns, front[d.LISTED_AT]), front[d.SIZE], front[d.PIVOTS]
        upper = front_view(factors.rows, front, d.FACTOR_AT)
        if front[d.ELEMENT] >= 0:
            group, lane = divmod(front[d.ELEMENT], lanes(x.data))
            upper = lane_view(at(factors.element_rows, 0), factors.tables, group, lane)
        # To a real front, the imaginary parts are just more right-hand sides.
        columns = count if upper.imag else 2 * count
        for k in range(size):
            copy_row(corner(x, k, 0), corner(everything, row_of[own[k]], 0))
        if rising:
            _forward(x, transposed(upper), size, pivots, columns)
            for k in range(pivots):
                re, im = factors.inverse_pivots[2 * own[k]], factors.inverse_pivots[2 * own[k] + 1]
                if front[d.ELEMENT] >= 0:
                    re, im = corner(upper, k, k).data[0], np.float32(0)
                set_scaled_row(corner(x, k, 0), corner(x, k, 0), re, im, count)
        else:
            back_substitute(x, upper, size, pivots, columns)
        for k in range(size if rising else pivots):
            if row_of[own[k]]:
                copy_row(corner(everything, row_of[own[k]], 0), corner(x, k, 0))


@inlined
def copy_row(to: View, row: View) -> None:
    for j in range(0, row.row, lanes(row.data)):
        store(to.data, j, load(row.data, j))


@inlined
def _forward(x: View, lower: View, size: int, pivots: int, columns: int) -> None:
    for tile in range(0, pivots, TILE):
        rows = min(TILE, pivots - tile)
        subtract_product(corner(x, tile, 0), corner(lower, tile, 0), x, rows, columns, tile)
        for k in range(tile + 1, tile + rows):
            a, b = corner(lower, k, tile), corner(x, tile, 0)
            subtract_row_product(corner(x, k, 0), a, b, columns, k - tile)
    a = corner(lower, pivots, 0)
    subtract_product(corner(x, pivots, 0), a, x, size - pivots, columns, pivots)


@inlined
def back_substitute(x: View, upper: View, size: int, pivots: int, columns: int) -> None:
    for end in range(pivots, 0, -TILE):
        tile = max(0, end - TILE)
        a, b = corner(upper, tile, end), corner(x, end, 0)
        subtract_product(corner(x, tile, 0), a, b, end - tile, columns, size - end)
        for k in range(end - 2, tile - 1, -1):
            a, b = corner(upper, k, k + 1), corner(x, k + 1, 0)
            subtract_row_product(corner(x, k, 0), a, b, columns, end - k - 1)
