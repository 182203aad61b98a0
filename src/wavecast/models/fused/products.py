"""Products of a matrix with a column of vectors, in float32 or from bfloat16 pairs.

Unlike those of `solvers.products`, they are written as LLVM instructions, so that one tile serves
both kinds of word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.models.fused.vectors import (
    LANES,
    TILE,
    pair,
    paired_tile_product,
    tile_product,
    transpose_square,
)
from wavecast.simd import Pointer, at, inlined, kernel, load, padded, store, subroutine, zeros

type Floats = NDArray[np.float32]


class Rows(NamedTuple):
    """Rows in memory, `step` numbers apart."""

    data: Pointer
    step: int


class Matrix(NamedTuple):
    """The left side of products. One without rows stands for a layer that is absent."""

    words: Floats  # the transpose, with room for whole tiles
    rows: int
    columns: int
    paired: bool


def matrix(values: Floats, paired: bool) -> Matrix:
    rows, columns = values.shape
    words = np.zeros((columns, padded(-(-rows // TILE) * TILE)), np.float32)
    words[:, :rows] = values.T
    if paired:
        _pair_in_place(words)
    return Matrix(words, rows, columns, paired)


@kernel
def _pair_in_place(words: Floats) -> None:
    for j in range(0, words.shape[1], LANES):
        column = rows_at(words, j, words.shape[1])
        _pair_rows(column, column, len(words))


@inlined
def rows_at(data: Pointer, offset: int, step: int) -> Rows:
    return Rows(at(data, offset), np.intp(step))  # type: ignore[arg-type]


@inlined
def copy(target: Pointer, source: Pointer, count: int) -> None:
    """Unlike memcpy, as quick for a few cache lines as for many."""
    whole = count // LANES * LANES
    for i in range(0, whole, LANES):
        store(target, i, load(source, i))
    for i in range(whole, count):
        target[i] = source[i]


@inlined
def _pair_rows(target: Rows, source: Rows, count: int) -> None:
    for k in range(count // 2):
        both = at(source.data, 2 * k * source.step)
        store(target.data, k * target.step, pair(load(both, 0), load(both, source.step)))
    if count % 2:
        last = load(source.data, (count - 1) * source.step)
        store(target.data, count // 2 * target.step, pair(last, zeros(source.data)))


@subroutine
def multiply(
    target: Rows, left: Rows, right: Rows, rows: int, depth: int, paired: bool, add: bool
) -> None:
    """target = leftᵀ right, or += if `add`, one vector wide. `left` is read in whole tiles."""
    for i in range(0, rows, TILE):
        into = rows_at(target.data, i * target.step, target.step)
        factors = rows_at(left.data, i, left.step)
        if paired:
            paired_tile_product(into, factors, right, (rows - i, depth, np.intp(add)))
        else:
            tile_product(into, factors, right, (rows - i, depth, np.intp(add)))


@subroutine
def apply(left: Matrix, source: Rows, target: Rows, spare: Pointer, add: bool) -> None:
    """target = left × source, or += if `add`. `spare` holds a vector for each column."""
    depth = left.columns
    if left.paired:
        _pair_rows(rows_at(spare, 0, LANES), source, depth)
        source, depth = rows_at(spare, 0, LANES), (depth + 1) // 2
    factors = rows_at(left.words, 0, left.words.shape[1])
    multiply(target, factors, source, left.rows, depth, left.paired, add)


@subroutine
def transpose(target: Rows, source: Rows, rows: int, columns: int) -> None:
    """Reads and writes whole squares of LANES numbers a side."""
    for i in range(0, rows, LANES):
        for j in range(0, columns, LANES):
            into = at(target.data, j * target.step + i)
            transpose_square(into, target.step, at(source.data, i * source.step + j), source.step)


@inlined
def _by_point(target: Pointer, blocks: Pointer, width: int, paired: bool, spare: Pointer) -> Rows:
    """Two adjacent blocks, with a row for each point or pair of points."""
    step, size = padded(width), width * LANES
    if paired:
        for c in range(0, size, LANES):
            store(spare, c, pair(load(blocks, c), load(blocks, size + c)))
    for half in range(1 if paired else 2):
        source = rows_at(spare if paired else blocks, half * size, LANES)
        transpose(rows_at(target, half * LANES * step, step), source, width, LANES)
    return rows_at(target, 0, step)


@subroutine
def add_outer(
    total: Floats, left: Pointer, right: Pointer, columns: int, paired: bool, spare: Pointer
) -> None:
    """total[i, j] += Σ left[i] right[j] over the points of two adjacent blocks."""
    rows, step = total.shape
    room = 2 * LANES * padded(max(rows, columns))
    factors = _by_point(spare, left, rows, paired, at(spare, 2 * room))
    vectors = _by_point(at(spare, room), right, columns, paired, at(spare, 2 * room))
    for j in range(0, columns, LANES):
        into, column = rows_at(total, j, step), rows_at(vectors.data, j, vectors.step)
        multiply(into, factors, column, rows, LANES if paired else 2 * LANES, paired, True)
