"""The arrays of an HDF5 or MAT file: their shapes from the header, and parts of their values.

A MAT file of either version shows its axes in MATLAB's order.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from wavecast.velocity.damage import LOCKED, UNREADABLE

# One entry an axis, of which at most one is a list, and that rising.
type Selection = tuple[slice | int | list[int], ...]

MOST_LISTED = 20
MAT_HEADER_BYTES, MAT_TAG_BYTES = 128, 8
MAT_NUMBERS = {"double": 8, "single": 4} | {
    f"{sign}int{8 * size}": size for sign in ("", "u") for size in (1, 2, 4, 8)
}


class Header(NamedTuple):
    shape: tuple[int, ...]
    chunk: tuple[int, ...]  # the least that can be read at once
    item_bytes: int

    @property
    def chunk_bytes(self) -> int:
        return prod(self.chunk) * self.item_bytes


class Container(Protocol):
    def header(self, key: str) -> Header | None:
        """None, unless the file itself holds real numbers under this key."""

    def contents(self) -> list[str]:
        """The first few arrays, for a message."""

    def read(self, key: str, selection: Selection = ()) -> NDArray[Any]: ...


def open_container(path: Path, format: str) -> Container:
    return _Mat5(path) if format == "mat5" else _Hdf5(path, is_transposed=format == "mat7.3")


def listing(container: Container) -> str:
    entries = container.contents()
    more = " and more" if len(entries) > MOST_LISTED else ""
    return f"It holds {', '.join(entries[:MOST_LISTED]) or 'no array'}{more}."


class DamagedFileError(ValueError):
    def __init__(self, path: Path, detail: object):
        super().__init__(f"{path} is truncated or damaged ({detail}). Download it again.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise ValueError(f"{path} {LOCKED}") from None
    except UNREADABLE as error:
        raise DamagedFileError(path, error) from None


class _Hdf5:
    """MAT 7.3 is HDF5 too, which sees MATLAB's arrays transposed."""

    def __init__(self, path: Path, is_transposed: bool):
        self._path, self._order = path, slice(None, None, -1 if is_transposed else 1)

    def header(self, key: str) -> Header | None:
        with _reading(self._path), h5py.File(self._path) as file:
            node = file.get(key)
            if not isinstance(node, h5py.Dataset) or _objection(node, file):
                return None
            chunk = node.chunks or (1,) * node.ndim
            return Header(node.shape[self._order], chunk[self._order], node.dtype.itemsize)

    def contents(self) -> list[str]:
        entries = []

        def note(key: str, node: Any) -> bool | None:
            if isinstance(node, h5py.Dataset) and not key.startswith("#"):  # MATLAB's own
                entries.append(f"{key} {_objection(node, file) or node.shape[self._order]}")
            return len(entries) > MOST_LISTED or None  # anything but None ends the visit

        with _reading(self._path), h5py.File(self._path) as file:
            file.visititems(note)
        return entries

    def read(self, key: str, selection: Selection = ()) -> NDArray[Any]:
        # In one selection, HDF5 visits each chunk once and in the file's order. Sample by sample,
        # a file whose samples run fastest would be read through once for each.
        with _reading(self._path), h5py.File(self._path) as file:
            values = np.asarray(file[key][selection[self._order]])
        return values.transpose(range(values.ndim)[self._order])


def _objection(node: h5py.Dataset, file: h5py.File) -> str | None:
    if node.shape is None or node.dtype.kind not in "fiu":
        return "(not real numbers)"
    if "scale_factor" in node.attrs or "add_offset" in node.attrs:
        return "(packed by a scale_factor)"
    # An edit there would rerun nothing.
    if node.file != file or node.is_virtual or node.external:
        return "(kept in another file)"
    return None


class _Mat5:
    """SciPy reads a variable whole or not at all."""

    def __init__(self, path: Path):
        self._path = path
        with _reading(path), path.open("rb") as file:
            _check_length(file)
            self._variables = {key: (shape, kind) for key, shape, kind in whosmat(file)}

    def header(self, key: str) -> Header | None:
        shape, kind = self._variables.get(key, ((), None))
        return Header(shape, shape, MAT_NUMBERS[kind]) if kind in MAT_NUMBERS else None

    def contents(self) -> list[str]:
        return [
            f"{key} {shape if kind in MAT_NUMBERS else f'({kind})'}"
            for key, (shape, kind) in self._variables.items()
        ]

    def read(self, key: str, selection: Selection = ()) -> NDArray[Any]:
        with _reading(self._path), self._path.open("rb") as file:
            values = loadmat(file, variable_names=[key])[key]
        if values.dtype.kind == "c":  # whosmat does not tell
            raise ValueError(f"{key} of {self._path} is complex, but a field must be real.")
        # One axis at a time, because NumPy moves an axis that a list and a number select together.
        for axis, part in reversed(list(enumerate(selection))):
            values = values[*[slice(None)] * axis, part]
        return np.array(values)  # a view would keep the whole variable alive


def _check_length(file: Any) -> None:
    """Walk the variables' tags. SciPy would notice a missing end only on reading up to it."""
    order = "<" if file.read(MAT_HEADER_BYTES).endswith(b"IM") else ">"
    size, end = os.fstat(file.fileno()).st_size, MAT_HEADER_BYTES
    while len(tag := file.read(MAT_TAG_BYTES)) == MAT_TAG_BYTES:
        kind, length = struct.unpack(f"{order}II", tag)
        if not kind:
            raise EOFError(f"it is blank from byte {end:,}")
        end = file.seek(length, os.SEEK_CUR)
    if end != size:
        raise EOFError(f"it ends inside a variable, after {size:,} bytes")
    file.seek(0)
