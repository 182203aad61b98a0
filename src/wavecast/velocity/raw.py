"""Binary values without a header."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.arguments import checked_whole
from wavecast.velocity.stored import Stored


def read_raw(
    path: Path, shape: Any = None, fastest: str | None = None, dtype: Any = None
) -> Stored:
    if np.shape(shape) != (2,):
        raise ValueError(f"raw binary needs `shape`, as nz and nx, but it is {shape!r}.")
    nz, nx = (checked_whole(nodes, "each of `shape`", least=2) for nodes in shape)
    values = read_values(path, nz * nx, dtype or "<f4")
    if fastest is None:
        raise ValueError(
            "raw binary does not tell its axis order. Give `fastest`: z if it holds one depth "
            "profile after another, as seismic programs write, or x if one depth after another."
        )
    if not is_plausible(values) and is_plausible(values.byteswap()):
        raise ValueError(
            "its values are speeds only in the other byte order. "
            f"Give `dtype` {values.dtype.newbyteorder().str!r}."
        )
    assumed = [] if dtype else ["values are little-endian float32"]
    return Stored(arranged(values, nz, nx, fastest), assumed)


def read_values(path: Path, count: int, dtype: Any, offset: int = 0) -> NDArray[Any]:
    """Exactly `count` values, which must end where the file does."""
    try:
        kind = np.dtype(dtype)
    except TypeError:
        kind = np.dtype(object)
    if kind.kind not in "iuf":
        raise ValueError(f"`dtype` is {dtype!r}, but must be a real type, such as '>f4' or '<f8'.")
    size, needed = path.stat().st_size - offset, count * kind.itemsize
    sizes = f"{count:,} {kind.name} values take {needed:,} bytes, and {path.name} holds {size:,}"
    if size < needed:
        raise ValueError(f"it is truncated, or its shape is wrong: {sizes}.")
    if size > needed:
        raise ValueError(f"it is too long: {sizes}. Check its shape, or give `dtype`.")
    return np.fromfile(path, kind, offset=offset)


def arranged(values: NDArray[Any], nz: int, nx: int, fastest: str) -> NDArray[Any]:
    return values.reshape((nz, nx), order="F" if fastest == "z" else "C")


def is_plausible(values: NDArray[Any]) -> bool:
    """Whether these could be speeds in any unit. In the wrong byte order, floats cannot."""
    with np.errstate(invalid="ignore"):
        return bool(((values == 0) | ((values > 1e-2) & (values < 1e6))).all())
