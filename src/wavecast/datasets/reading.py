"""Read a data set, checking every sample against its checksum."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from wavecast.datasets.format import (
    CHECKSUMS,
    FORMAT_VERSION,
    SAMPLE,
    Coordinate,
    DamagedDataError,
    Variable,
    sample_checksums,
)

REMEDY = "Delete that folder, and run the workflow with the target `data` to remake it."
# What zarr raises for bytes that are absent, too few or fail their checksum.
UNREADABLE = (ValueError, OSError, KeyError, zarr.errors.BaseZarrError)


class CheckedArray:
    """A stored variable. `array[start:stop]` gives those samples, or a `DamagedDataError`."""

    def __init__(self, store: "Store", array: zarr.Array, checksums: NDArray[np.uint32]):
        self._store, self._array, self._checksums = store, array, checksums
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim
        self.samples_per_file = (array.shards or array.chunks)[0]
        self.variable = Variable(_dimensions(array)[1:], array.dtype, dict(array.attrs))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> NDArray[Any]:
        rows, *within = key if isinstance(key, tuple) else (key,)
        if isinstance(rows, slice):
            return self._read(range(len(self))[rows])[:, *within]
        row = range(len(self))[rows]
        return self._read(range(row, row + 1))[0, *within]

    def _read(self, rows: range) -> NDArray[Any]:
        block, bad = self._read_and_check(rows)
        if block is None:
            # One bad chunk fails the whole read: find it, to name only its samples.
            size = self._array.chunks[0]
            pieces = np.split(rows, np.flatnonzero(np.diff(np.array(rows) // size)) + 1)
            chunks = (range(piece[0], piece[-1] + 1, rows.step) for piece in pieces)
            bad = np.concatenate([self._read_and_check(chunk)[1] for chunk in chunks])
        if block is None or bad.any():
            samples = self._store.samples[np.array(rows)[bad] if bad.any() else rows]
            raise DamagedDataError(
                f"{self._store.path}: the {self._array.basename} of {_name_samples(samples)} "
                f"is missing, truncated or altered. {REMEDY}"
            )
        return block

    def _read_and_check(self, rows: range) -> tuple[NDArray[Any] | None, NDArray[np.bool_]]:
        if rows.step < 0:
            raise IndexError("Read samples in rising order, and reverse the result.")
        try:
            block = np.asarray(self._array[rows.start : rows.stop : rows.step])
        except UNREADABLE:
            return None, np.ones(len(rows), bool)
        return block, sample_checksums(block) != self._checksums[rows]


class Store(Mapping[str, CheckedArray]):
    """A data set's variables by name, with its `coordinates` and the `settings` that made it.

    Given `made_with`, it refuses other settings: Snakemake may have lost its own record of them.
    """

    def __init__(self, path: str | os.PathLike[str], made_with: Mapping[str, Any] | None = None):
        self.path = Path(path)
        if not self.path.is_dir():
            raise FileNotFoundError(f"There is no data set at {self.path}.")
        version = None
        try:
            with zarr.config.set({"array.read_missing_chunks": False}):
                group = zarr.open_group(self.path, mode="r")
                version = group.attrs["format_version"]
                if version == FORMAT_VERSION:
                    self._open(group)
        except UNREADABLE as error:
            # Never advise deleting a folder that may be something else.
            if version != FORMAT_VERSION and not (self.path / CHECKSUMS / "zarr.json").exists():
                raise ValueError(
                    f"{self.path} is not a wavecast data set. Give a folder such as "
                    "data/<study>/<dataset>/train.zarr."
                ) from None
            raise DamagedDataError(
                f"{self.path} has lost its description, coordinates or checksums, so none of its "
                f"samples can be read ({error!r}). {REMEDY}"
            ) from None
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {version}, but this wavecast reads version "
                f"{FORMAT_VERSION}. Upgrade wavecast."
            )
        wanted = made_with or {}
        if changed := [key for key in wanted if self.settings.get(key) != wanted[key]]:
            raise ValueError(
                f"{self.path} is out of date: it was made with other {' and '.join(changed)}. "
                "Run the workflow again with --forceall, or delete the data that is out of date."
            )

    def _open(self, group: Any) -> None:
        arrays = dict(sorted(group.arrays()))
        self.settings: dict[str, Any] = group.attrs["settings"]
        self._variables = {
            name: CheckedArray(self, arrays.pop(name), checksums[:])
            for name, checksums in sorted(group[CHECKSUMS].arrays())
        }
        self.coordinates = {
            name: Coordinate(array[:], dict(array.attrs), _dimensions(array)[0])
            for name, array in arrays.items()
        }
        self.samples = self.coordinates[SAMPLE].values

    def rows_of(self, samples: range) -> slice | None:
        """Where this store keeps those of `samples` that it has, if it has any."""
        start, stop = np.searchsorted(self.samples, [samples.start, samples.stop]).tolist()
        return slice(start, stop) if start < stop else None

    def __getitem__(self, name: str) -> CheckedArray:
        return self._variables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)


def _dimensions(array: Any) -> tuple[str, ...]:
    return tuple(array.metadata.dimension_names)


def _name_samples(samples: NDArray[np.integer]) -> str:
    """Such as 'samples 3, 16-31'."""
    runs = np.split(samples, np.flatnonzero(np.diff(samples) != 1) + 1)
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
    shown = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
    return f"sample {shown}" if len(samples) == 1 else f"samples {shown}"
