"""Pointers and machine vectors for Numba.

LLVM's own vectoriser does not keep a tile of sums in registers, and leaves the short rows of
small matrices to scalar code. These few operations let the kernels say what they mean. The
functions marked `operation` exist only inside compiled code, and none of them checks bounds.
"""

import hashlib
import operator
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)
from numpy.typing import DTypeLike, NDArray

type Pointer = Any

# None, unless the user compiles for another processor.
_CHOSEN = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
FEATURES = (get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")
VECTOR_BYTES = 64 if "+avx512f" in FEATURES else 32
# Rows are padded to this many numbers, a whole count of vectors in every precision.
PAD = 16


@cache
def _sources(folder: Path) -> str:
    files = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def _compiler(*, entry: bool, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        # Numba's cache misses edits to other files, whose code is compiled into this function.
        function.__qualname__ += f"_{_sources(Path(function.__code__.co_filename).parent)}"
        settings: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
        settings |= {"cache": entry, "no_cpython_wrapper": not entry, "no_cfunc_wrapper": True}
        settings |= {"_nrt": True, **options}
        return numba.njit(function, **settings)

    return compiled


#: For functions that Python calls, whose machine code is kept on disk. A routine may allocate.
routine = _compiler(entry=True)
kernel = _compiler(entry=True, _nrt=False)
#: Plain loops, whose sums LLVM may reorder so as to vectorise them. They are too short to repay
#: handing the interpreter lock to another thread.
loop_kernel = _compiler(entry=True, _nrt=False, nogil=False, fastmath={"contract", "reassoc"})
#: For functions that only compiled code calls. A subroutine may allocate.
subroutine = _compiler(entry=False)
inlined = _compiler(entry=False, _nrt=False, forceinline=True)
#: For functions that write LLVM instructions. Callers leave out the first argument.
operation: Callable[..., Any] = intrinsic


def lane_count(dtype: DTypeLike) -> int:
    return VECTOR_BYTES // np.dtype(dtype).itemsize


@register_jitable
def padded(count: Any) -> Any:
    return -(-count // PAD) * PAD


@register_jitable(_nrt=True)
def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector straddles two."""
    count = 1
    for length in shape:
        count *= length
    raw = np.empty(count + 64, dtype)
    start = -np.intp(raw.ctypes.data) % 64 // raw.itemsize
    return raw[start : start + count].reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


class Vector(types.Type):
    """As many numbers as fill a register. Has +, - and *, and a scalar may stand on the left."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        number = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(number, vector.lanes))


def lane_numbers(numbers: Any) -> Any:
    return ir.Constant(ir.VectorType(cgutils.int32_t, len(numbers)), list(numbers))


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, lane_numbers([0] * lanes))


def _define_arithmetic(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def infer(context: Any) -> Any:
        return lambda left, right: right if isinstance(right, Vector) else None

    @lower_builtin(symbol, Vector, Vector)
    @lower_builtin(symbol, types.Number, Vector)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (left, right), (left_type, vector) = values, signature.args
        if left_type != vector:
            number = context.cast(builder, left, left_type, vector.dtype)
            left = broadcast(builder, number, vector.lanes)
        return getattr(builder, instruction)(left, right, flags=["contract"])


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")


@operation
def at(typing: Any, data: Any, offset: Any) -> Any:
    """A pointer `offset` numbers into a contiguous array, or past another pointer.

    It does not keep the array alive: a local array is freed after the last use of its name.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = values[0]
        if isinstance(data, types.Array):
            start = context.make_array(data)(context, builder, start).data
        return builder.gep(start, [values[1]], inbounds=True)

    return types.CPointer(data.dtype)(data, types.intp), generate


@operation
def lanes(typing: Any, data: Any) -> Any:
    """How many of these numbers a vector holds."""
    count = Vector(data.dtype).lanes
    return types.intp(data), lambda context, *_: context.get_constant(types.intp, count)


@operation
def zeros(typing: Any, data: Any) -> Any:
    """A vector of zeros in the precision of `data`."""
    vector = Vector(data.dtype)
    return vector(data), lambda context, *_: context.get_constant_null(vector)


@operation
def load(typing: Any, pointer: Any, offset: Any) -> Any:
    vector = Vector(pointer.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.gep(values[0], [values[1]], inbounds=True)
        kind = context.get_value_type(vector)
        return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)

    return vector(pointer, types.intp), generate


@operation
def store(typing: Any, pointer: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.gep(values[0], [values[1]], inbounds=True)
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=1)

    return types.none(pointer, types.intp, Vector(pointer.dtype)), generate


@operation
def reciprocal(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fdiv(ir.Constant(values[0].type, [1.0] * vector.lanes), values[0])

    return vector(vector), generate


@operation
def keep(typing: Any, vector: Any, start: Any, stop: Any) -> Any:
    """The vector with zeros outside lanes start ≤ lane < stop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lane = lane_numbers(range(vector.lanes))
        low, high = (broadcast(builder, bound, vector.lanes) for bound in values[1:])
        inside = builder.and_(
            builder.icmp_signed(">=", lane, low), builder.icmp_signed("<", lane, high)
        )
        return builder.select(inside, values[0], context.get_constant_null(vector))

    return vector(vector, types.int32, types.int32), generate


@operation
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, width = values[0], vector.lanes
        while width := width // 2:
            low = builder.shuffle_vector(value, value, lane_numbers(range(width)))
            high = builder.shuffle_vector(value, value, lane_numbers(range(width, 2 * width)))
            value = builder.fadd(low, high)
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), generate
