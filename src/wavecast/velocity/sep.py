"""SEP and Madagascar RSF: a text header of key=value pairs, and the data that it names."""

import math
import re
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.velocity.axes import depth_comes_first, step_in_metres
from wavecast.velocity.formats import END_OF_HEADER, first_bytes
from wavecast.velocity.raw import arranged, is_plausible, read_values
from wavecast.velocity.stored import Stored, UnknownSpacingError

PAIR = re.compile(r"""(?<!\S)(\w+)=("[^"\n]*"|'[^'\n]*'|[^\s,]*)""")
ORDERS = {"native": "<", "xdr": ">"}
TYPES = {"float": "f4", "double": "f8", "int": "i4", "short": "i2"}
LONGEST_HEADER = 2**22


def read_sep(path: Path, fastest: str | None = None, dtype: Any = None) -> Stored:
    text = first_bytes(path, LONGEST_HEADER).partition(END_OF_HEADER)[0]
    lines = re.sub(r"(^|\s)#[^\r\n]*", "", text.decode("utf-8-sig", "replace"))
    # A header is a history, so the last value of a key counts.
    header = {key: value.strip("\"'") for key, value in PAIR.findall(lines)}
    sizes = {axis: _number(header, f"n{axis}", 1, int) for axis in range(1, 10)}
    axes = [axis for axis, size in sizes.items() if size > 1]
    if len(axes) != 2:
        stated = " ".join(f"n{axis}={sizes[axis]}" for axis in axes) or "no size"
        raise ValueError(f"its header gives {stated}, but a model has two axes longer than 1.")

    assumed: list[str] = []
    count = math.prod(sizes[axis] for axis in axes)
    values = _values(path, header, count, dtype, len(text) + len(END_OF_HEADER), assumed)
    fastest = fastest or _fastest(header, axes, assumed)
    z, x = axes if fastest == "z" else axes[::-1]
    stored = Stored(arranged(values, sizes[z], sizes[x], fastest), assumed, header.get("unit"))
    try:
        stored.spacing = _step(header, x, assumed), _step(header, z, assumed)
    except UnknownSpacingError as reason:
        stored.why_no_spacing = str(reason)
    if _number(header, f"d{z}", 1.0, float) < 0:
        raise ValueError(f"its d{z} is negative, so its top is unknown. Store it with d{z} > 0.")
    for name, axis in (("z", z), ("x", x)):
        if first := _number(header, f"o{axis}", 0.0, float):
            assumed.append(f"{name} counts from the first node, which the file puts at {first:g}")
    return stored


def _number(header: dict[str, str], key: str, default: Any, kind: type) -> Any:
    try:
        return kind(header.get(key, default))
    except ValueError:
        raise ValueError(f"its header has {key}={header[key]}, which is no valid number.") from None


def _step(header: dict[str, str], axis: int, assumed: list[str]) -> float:
    if f"d{axis}" not in header:
        raise UnknownSpacingError(f"its header has no d{axis}")
    step = _number(header, f"d{axis}", None, float)
    in_label = re.search(r"\((\w+)\)", header.get(f"label{axis}", ""))
    unit = header.get(f"unit{axis}") or (in_label[1] if in_label else None)
    return step_in_metres(f"d{axis}", step, unit, assumed)


def _fastest(header: dict[str, str], axes: list[int], assumed: list[str]) -> str:
    by_label = depth_comes_first(*(header.get(f"label{axis}", "") for axis in axes))
    if by_label is not None:
        return "z" if by_label else "x"
    if axes == [1, 2]:
        assumed.append("n1 is depth, as is usual (if not, give `fastest`)")
        return "z"
    if axes == [1, 3]:
        assumed.append("n1 is x and n3 depth, as in (x, y, z) with no y (if not, give `fastest`)")
        return "x"
    raise ValueError(f"nothing says whether n{axes[0]} is depth or x. Give `fastest`: z or x.")


def _values(
    path: Path, header: dict[str, str], count: int, dtype: Any, end: int, assumed: list[str]
) -> NDArray[Any]:
    data, offset = (path, end) if header.get("in") == "stdin" else (_data_file(path, header), 0)
    stated = header.get("data_format")
    if dtype is None and stated is None:
        values = read_values(data, count, ">f4", offset)
        is_big = is_plausible(values)
        assumed.append(f"values are {'big' if is_big else 'little'}-endian float32")
        return values if is_big else values.view("<f4")
    order, _, kind = (stated or "").partition("_")
    if dtype is None and order == "ascii":
        values = np.array(data.read_bytes()[offset:].split(), float)
        if len(values) != count:
            fault = "truncated" if len(values) < count else "too long"
            raise ValueError(f"it is {fault}: {data.name} has {len(values):,} of {count:,} values.")
        return values
    if dtype is None and (order not in ORDERS or kind not in TYPES):
        raise ValueError(f"its data_format is {stated}, which is not read. Give `dtype`.")
    return read_values(data, count, dtype or ORDERS[order] + TYPES[kind], offset)


def _data_file(path: Path, header: dict[str, str]) -> Path:
    named = header.get("in") or f"{path.name}@"
    # A header that was copied still names the folder in which it was made.
    for data in (path.parent / named, path.parent / PureWindowsPath(named).name):
        if data.is_file():
            return data
    other = "" if "in" in header else " If it is a table with a title, give `format` text."
    raise ValueError(f"its data file, {named}, is missing. Put it beside the header.{other}")
