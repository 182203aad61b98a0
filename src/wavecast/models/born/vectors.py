"""Complex vectors and a small matrix product, for born's kernel.

A complex vector is a pair (real parts, imaginary parts). In memory, a row of imaginary parts
follows its row of real parts.

The product's tile is 4 rows by up to 3 vectors. born's matrices are shallow and wide, and on them
the tiles of `solvers.products` and `fused.products`, one vector wide, take up to a third longer.
"""

from typing import Any

from wavecast.simd import Pointer, at, inlined, lanes, load, reciprocal, store, subroutine, zeros

type Pair = tuple[Any, Any]


@inlined
def filled(like: Pointer, number: complex) -> Pair:
    return number.real - zeros(like), number.imag - zeros(like)


@inlined
def read(data: Pointer, offset: int, row: int) -> Pair:
    return load(data, offset), load(data, offset + row)


@inlined
def write(data: Pointer, offset: int, row: int, value: Pair) -> None:
    store(data, offset, value[0])
    store(data, offset + row, value[1])


@inlined
def plus(a: Pair, b: Pair) -> Pair:
    return a[0] + b[0], a[1] + b[1]


@inlined
def minus(a: Pair, b: Pair) -> Pair:
    return a[0] - b[0], a[1] - b[1]


@inlined
def scaled(real: Any, a: Pair) -> Pair:
    return real * a[0], real * a[1]


@inlined
def times(a: Pair, b: Pair) -> Pair:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@inlined
def plus_times(start: Pair, a: Pair, b: Pair) -> Pair:
    return start[0] + a[0] * b[0] - a[1] * b[1], start[1] + a[0] * b[1] + a[1] * b[0]


@inlined
def resolvent(real: Any, shift: Pair) -> Pair:
    """1 / (real - shift)."""
    apart = real - shift[0]
    return scaled(reciprocal(apart * apart + shift[1] * shift[1]), (apart, shift[1]))


@inlined
def _plus_row(sums: Any, factor: float, row: Any) -> Any:
    return sums[0] + factor * row[0], sums[1] + factor * row[1], sums[2] + factor * row[2]


@inlined
def _strip(
    c: Pointer, a: Pointer, b: Pointer, rows: int, columns: int, depth: int, wide: int
) -> None:
    """`wide` vectors of each row of C. That is a constant, so spare sums are compiled away."""
    step = lanes(b)
    for i in range(0, rows, 4):
        s0 = s1 = s2 = s3 = (zeros(b), zeros(b), zeros(b))
        for k in range(depth):
            factors, start = at(a, i * depth + k), at(b, k * columns)
            row = load(start, 0), load(start, step * (wide > 1)), load(start, step * (wide - 1))
            s0 = _plus_row(s0, factors[0], row)
            s1 = _plus_row(s1, factors[depth], row)
            s2 = _plus_row(s2, factors[2 * depth], row)
            s3 = _plus_row(s3, factors[3 * depth], row)
        for j in range(wide):
            out = at(c, i * columns + j * step)
            store(out, 0, s0[j])
            store(out, columns, s1[j])
            store(out, 2 * columns, s2[j])
            store(out, 3 * columns, s3[j])


@subroutine
def product(c: Pointer, a: Pointer, b: Pointer, rows: int, columns: int, depth: int) -> None:
    """C = A B, all real and contiguous. Rows come in fours, and columns in whole vectors."""
    done = 0
    while done < columns:
        left = (columns - done) // lanes(b)
        if left == 3 or left > 4:
            _strip(at(c, done), a, at(b, done), rows, columns, depth, 3)
            done += 3 * lanes(b)
        elif left > 1:
            _strip(at(c, done), a, at(b, done), rows, columns, depth, 2)
            done += 2 * lanes(b)
        else:
            _strip(at(c, done), a, at(b, done), rows, columns, depth, 1)
            done += lanes(b)
