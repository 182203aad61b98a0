"""Products of small dense matrices, summed in registers.

A BLAS call costs more than most of these products do. In C = A B, the rows of B and C are
contiguous and padded to whole vectors; A has any strides, and is read in whole tiles of rows,
so memory must exist a tile past its last row.
"""

from typing import Any, NamedTuple

from wavecast.simd import Pointer, at, inlined, lanes, load, store, zeros

TILE = 8


class View(NamedTuple):
    """A matrix in memory. Imaginary parts lie `imag` numbers on; 0 means a real matrix."""

    data: Pointer
    row: int
    column: int
    imag: int


@inlined
def corner(matrix: View, row: int, column: int) -> View:
    """The part of the matrix that starts at (row, column)."""
    data = at(matrix.data, row * matrix.row + column * matrix.column)
    return View(data, matrix.row, matrix.column, matrix.imag)


@inlined
def transposed(matrix: View) -> View:
    return View(matrix.data, matrix.column, matrix.row, matrix.imag)


@inlined
def _tile_sums(a: Pointer, row: int, column: int, b: Pointer, b_row: int, depth: int) -> Any:
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = zeros(b)
    for k in range(depth):
        factors, vector = at(a, k * column), load(b, k * b_row)
        s0 = s0 + factors[0] * vector
        s1 = s1 + factors[row] * vector
        s2 = s2 + factors[2 * row] * vector
        s3 = s3 + factors[3 * row] * vector
        s4 = s4 + factors[4 * row] * vector
        s5 = s5 + factors[5 * row] * vector
        s6 = s6 + factors[6 * row] * vector
        s7 = s7 + factors[7 * row] * vector
    return s0, s1, s2, s3, s4, s5, s6, s7


@inlined
def _complex_sums(a: View, b: Pointer, b_row: int, b_imag: int, depth: int) -> Any:
    r0 = r1 = r2 = r3 = i0 = i1 = i2 = i3 = zeros(b)
    for k in range(depth):
        re, im = at(a.data, k * a.column), at(a.data, k * a.column + a.imag)
        x, y = load(b, k * b_row), load(b, k * b_row + b_imag)
        r0, i0 = r0 + re[0] * x - im[0] * y, i0 + re[0] * y + im[0] * x
        n = a.row
        r1, i1 = r1 + re[n] * x - im[n] * y, i1 + re[n] * y + im[n] * x
        n = 2 * a.row
        r2, i2 = r2 + re[n] * x - im[n] * y, i2 + re[n] * y + im[n] * x
        n = 3 * a.row
        r3, i3 = r3 + re[n] * x - im[n] * y, i3 + re[n] * y + im[n] * x
    return (r0, r1, r2, r3), (i0, i1, i2, i3)


@inlined
def set_product(c: View, a: View, b: View, rows: int, columns: int, depth: int) -> None:
    """C = A B, all real."""
    for j in range(0, columns, lanes(b.data)):
        for i in range(0, rows, TILE):
            sums = _tile_sums(at(a.data, i * a.row), a.row, a.column, at(b.data, j), b.row, depth)
            for r in range(TILE):
                if i + r < rows:
                    store(c.data, (i + r) * c.row + j, sums[r])


@inlined
def subtract_product(c: View, a: View, b: View, rows: int, columns: int, depth: int) -> None:
    """C -= A B, all real or all complex."""
    for j in range(0, columns, lanes(b.data)):
        strip = at(b.data, j)
        if a.imag:
            for i in range(0, rows, TILE // 2):
                re, im = _complex_sums(corner(a, i, 0), strip, b.row, b.imag, depth)
                for r in range(TILE // 2):
                    if i + r < rows:
                        out = at(c.data, (i + r) * c.row + j)
                        store(out, 0, load(out, 0) - re[r])
                        store(out, c.imag, load(out, c.imag) - im[r])
        else:
            for i in range(0, rows, TILE):
                sums = _tile_sums(at(a.data, i * a.row), a.row, a.column, strip, b.row, depth)
                for r in range(TILE):
                    if i + r < rows:
                        out = at(c.data, (i + r) * c.row + j)
                        store(out, 0, load(out, 0) - sums[r])


@inlined
def subtract_row_product(c: View, a: View, b: View, columns: int, depth: int) -> None:
    """C -= A B where C and A have one row, for the triangles that tiles cannot cover."""
    for j in range(0, columns, lanes(b.data)):
        re = load(c.data, j)
        if a.imag:
            im = load(c.data, j + c.imag)
            for k in range(depth):
                p, q = a.data[k * a.column], a.data[k * a.column + a.imag]
                x, y = load(b.data, k * b.row + j), load(b.data, k * b.row + j + b.imag)
                re, im = re - p * x + q * y, im - p * y - q * x
            store(c.data, j + c.imag, im)
        else:
            for k in range(depth):
                re = re - a.data[k * a.column] * load(b.data, k * b.row + j)
        store(c.data, j, re)


@inlined
def set_scaled_row(c: View, b: View, re: float, im: float, columns: int) -> None:
    """C = (re + i im) B for one row, both real or both complex. C may be B."""
    for j in range(0, columns, lanes(b.data)):
        x = load(b.data, j)
        if b.imag:
            y = load(b.data, j + b.imag)
            store(c.data, j, re * x - im * y)
            store(c.data, j + c.imag, re * y + im * x)
        else:
            store(c.data, j, re * x)
