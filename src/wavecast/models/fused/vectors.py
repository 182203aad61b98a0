"""The vector operations that these kernels need beyond `wavecast.simd`. All are on float32.

A *word* is 32 bits: one float32, or when *paired* two bfloat16 values, which one instruction
multiplies by another two and adds to a float32 sum.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from wavecast.simd import FEATURES, Vector, broadcast, lane_count, lane_numbers, operation

LANES = lane_count(np.float32)
# The rows of a product that are summed in registers at once.
TILE = 12
HAS_PAIRS = "+avx512bf16" in FEATURES

_VECTOR, _POINTER = Vector(types.float32), types.CPointer(types.float32)
_REALS, _BITS = (ir.VectorType(kind, LANES) for kind in (ir.FloatType(), cgutils.int32_t))


def _all(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(_REALS, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(builder: Any, pointer: Any, row: Any, step: Any) -> Any:
    row = step.type(row) if isinstance(row, int) else row
    return builder.bitcast(builder.gep(pointer, [builder.mul(row, step)]), _REALS.as_pointer())


def _lanewise(code: Callable[..., Any], *arguments: Any) -> Any:
    return _VECTOR(*arguments), lambda context, builder, signature, values: code(builder, *values)


@operation
def filled(typing: Any, value: Any) -> Any:
    return _lanewise(lambda builder, value: broadcast(builder, value, LANES), types.float32)


@operation
def absolute(typing: Any, x: Any) -> Any:
    return _lanewise(lambda builder, x: _call(builder, f"llvm.fabs.v{LANES}f32", x), x)


@operation
def square_root(typing: Any, x: Any) -> Any:
    return _lanewise(lambda builder, x: _call(builder, f"llvm.sqrt.v{LANES}f32", x), x)


@operation
def nearest(typing: Any, x: Any) -> Any:
    """The nearest whole numbers."""
    return _lanewise(lambda builder, x: _call(builder, f"llvm.rint.v{LANES}f32", x), x)


@operation
def power_of_two(typing: Any, x: Any) -> Any:
    """For whole numbers from -126 to 127."""

    def code(builder: Any, x: Any) -> Any:
        exponent = builder.add(builder.fptosi(x, _BITS), _all(_BITS, 127))
        return builder.bitcast(builder.shl(exponent, _all(_BITS, 23)), _REALS)

    return _lanewise(code, x)


@operation
def if_above(typing: Any, x: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    def code(builder: Any, x: Any, limit: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", x, limit), then, otherwise)

    return _lanewise(code, x, limit, then, otherwise)


@operation
def times_i(typing: Any, x: Any) -> Any:
    """For lanes that alternate between real and imaginary parts."""

    def code(builder: Any, x: Any) -> Any:
        order = [lane - 1 if lane % 2 else LANES + lane + 1 for lane in range(LANES)]
        return builder.shuffle_vector(x, builder.fneg(x), lane_numbers(order))

    return _lanewise(code, x)


@operation
def pair(typing: Any, first: Any, second: Any) -> Any:
    """Both vectors rounded to the nearest bfloat16, in one vector of words."""

    def code(builder: Any, *values: Any) -> Any:
        low, high = (builder.add(builder.bitcast(v, _BITS), _all(_BITS, 0x8000)) for v in values)
        low, high = builder.lshr(low, _all(_BITS, 16)), builder.and_(high, _all(_BITS, -0x10000))
        return builder.bitcast(builder.or_(low, high), _REALS)

    return _lanewise(code, first, second)


@operation
def prefetch(typing: Any, pointer: Any, offset: Any) -> Any:
    """Ask for a cache line. The address need not exist."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(builder.gep(values[0], [values[1]]), cgutils.voidptr_t)
        arguments = [address, *map(cgutils.int32_t, (0, 2, 1))]  # to read, second level, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )

    return types.none(_POINTER, types.intp), generate


@operation
def transpose_square(typing: Any, target: Any, target_step: Any, source: Any, step: Any) -> Any:
    """LANES vectors, `step` numbers apart, become LANES vectors `target_step` apart."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows = [builder.load(_address(builder, values[2], i, values[3]), align=1) for i in lanes]
        # Each round swaps one bit of the row's number with that bit of the lane's.
        for bit in (1 << power for power in range(LANES.bit_length() - 1)):
            low = [LANES + lane - bit if lane & bit else lane for lane in lanes]
            high = [LANES + lane if lane & bit else lane + bit for lane in lanes]
            rows = [
                builder.shuffle_vector(
                    rows[i & ~bit], rows[i | bit], lane_numbers(high if i & bit else low)
                )
                for i in lanes
            ]
        for i, row in enumerate(rows):
            builder.store(row, _address(builder, values[0], i, values[1]), align=1)

    lanes = range(LANES)
    return types.none(_POINTER, types.intp, _POINTER, types.intp), generate


def _add_product(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def _add_paired_product(builder: Any, total: Any, left: Any, right: Any) -> Any:
    words = [builder.bitcast(value, _BITS) for value in (right, left)]
    return _call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", total, *words)


def _tile_operation(add_product: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        *operands, (rows, depth, add) = (cgutils.unpack_tuple(builder, value) for value in values)
        (target, target_step), (left, left_step), (right, right_step) = operands
        sums = [cgutils.alloca_once_value(builder, _all(_REALS, 0)) for _ in range(TILE)]
        with cgutils.for_range(builder, depth) as loop:
            vector = builder.load(_address(builder, right, loop.index, right_step), align=1)
            factors = builder.gep(left, [builder.mul(loop.index, left_step)])
            for row, total in enumerate(sums):
                factor = broadcast(
                    builder, builder.load(builder.gep(factors, [rows.type(row)])), LANES
                )
                builder.store(add_product(builder, builder.load(total), factor, vector), total)
        for row, total in enumerate(sums):
            with builder.if_then(builder.icmp_signed(">", rows, rows.type(row)), likely=True):
                address = _address(builder, target, row, target_step)
                with builder.if_then(builder.trunc(add, cgutils.bool_t)):
                    old = builder.load(address, align=1)
                    builder.store(builder.fadd(builder.load(total), old), total)
                builder.store(builder.load(total), address, align=1)

    def tile(typing: Any, target: Any, left: Any, right: Any, sizes: Any) -> Any:
        return types.none(target, left, right, sizes), generate

    return operation(tile)


#: `products.multiply` for at most TILE rows; `sizes` is (rows, depth, add).
tile_product = _tile_operation(_add_product)
paired_tile_product = _tile_operation(_add_paired_product if HAS_PAIRS else _add_product)
