"""Write a data set, whole or not at all."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import ArrayLike, DTypeLike
from zarr.codecs import Crc32cCodec

from wavecast.datasets.format import (
    CHECKSUMS,
    FORMAT_VERSION,
    SAMPLE,
    Coordinate,
    Variable,
    sample_checksums,
)
from wavecast.files import atomic_path

CHUNK_BYTES = 2**20
CHUNKS_PER_FILE = 16


class SampleWriter:
    """Takes `writer[start:stop] = samples`, and notes their checksums.

    Threads may write at once if each takes whole `files()`.
    """

    def __init__(self, group: zarr.Group, name: str, variable: Variable, shape: tuple[int, ...]):
        sample_bytes = math.prod(shape[1:]) * np.dtype(variable.dtype).itemsize
        per_chunk = min(shape[0], max(1, CHUNK_BYTES // sample_bytes))
        self._per_file = per_chunk * min(CHUNKS_PER_FILE, math.ceil(shape[0] / per_chunk))
        self.shape = shape
        self.checksums = np.zeros(shape[0], np.uint32)
        self.written = np.zeros(shape[0], bool)
        self._array = group.create_array(
            name,
            shape=shape,
            chunks=(per_chunk, *shape[1:]),
            shards=(self._per_file, *shape[1:]),
            dimension_names=(SAMPLE, *variable.dimensions),
            attributes=variable.attrs,
            **encoding(variable.dtype),
        )

    def files(self) -> list[slice]:
        """The rows of each file."""
        return [slice(row, row + self._per_file) for row in range(0, self.shape[0], self._per_file)]

    def __setitem__(self, key: slice | tuple[slice, ...], samples: ArrayLike) -> None:
        rows = key[0] if isinstance(key, tuple) else key
        block = np.asarray(samples, self._array.dtype)
        self._array[key] = block
        self.checksums[rows] = sample_checksums(block)
        self.written[rows] = True


@contextmanager
def new_store(
    path: Path,
    variables: Mapping[str, Variable],
    coordinates: Mapping[str, Coordinate],
    settings: Mapping[str, Any],
) -> Iterator[dict[str, SampleWriter]]:
    """Give a writer for each variable. The data set appears at `path` once all are filled."""
    attrs = {"format_version": FORMAT_VERSION, "settings": dict(settings)}
    with new_group(path, attrs, coordinates) as group:
        writers = {}
        for name, variable in variables.items():
            shape = tuple(len(coordinates[axis].values) for axis in (SAMPLE, *variable.dimensions))
            writers[name] = SampleWriter(group, name, variable, shape)
        yield writers

        checksums = group.create_group(CHECKSUMS)
        for name, writer in writers.items():
            if not writer.written.all():
                raise ValueError(f"{(~writer.written).sum()} samples of {name} were never written.")
            _write_vector(checksums, name, writer.checksums, SAMPLE, {})


@contextmanager
def new_group(
    path: Path, attrs: dict[str, Any], coordinates: Mapping[str, Coordinate]
) -> Iterator[zarr.Group]:
    """Give a group that xarray can open. It appears at `path` if the block succeeds."""
    # xarray takes an array for a coordinate only if it is listed or named after its dimension.
    if listed := [name for name, axis in coordinates.items() if axis.dimension not in (None, name)]:
        attrs = attrs | {"coordinates": " ".join(listed)}
    with atomic_path(path) as temporary:
        group = zarr.create_group(temporary, attributes=attrs)
        for name, (values, about, dimension) in coordinates.items():
            _write_vector(group, name, values, dimension or name, about)
        yield group
        with warnings.catch_warnings():
            # Zarr warns of consolidated metadata, and xarray warns without it.
            warnings.filterwarnings("ignore", "Consolidated metadata")
            zarr.consolidate_metadata(temporary)


def _write_vector(
    group: zarr.Group, name: str, values: np.ndarray, dimension: str, attrs: dict[str, Any]
) -> None:
    group.create_array(
        name,
        shape=values.shape,
        chunks=values.shape,
        dimension_names=(dimension,),
        attributes=attrs,
        **encoding(values.dtype),
    )[:] = values


def encoding(dtype: DTypeLike) -> dict[str, Any]:
    return {
        "dtype": dtype,
        # Random fields barely compress, so a checksum is the only codec.
        "compressors": [Crc32cCodec()],
        # What other programs read where a file is missing.
        "fill_value": np.nan if np.dtype(dtype).kind in "fc" else np.iinfo(dtype).max,  # type: ignore[type-var]
        "config": {"write_empty_chunks": True},
    }
