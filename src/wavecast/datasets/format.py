"""What the writer and the reader of a data set agree on.

A data set is a zarr 3 group that xarray opens. Each variable's first dimension is `sample`, and
each dimension has a coordinate. The subgroup `checksums` holds a CRC-32 of every sample of every
variable. Zarr's own checksums cannot notice a file that is missing or in the wrong place.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

FORMAT_VERSION = 1
CHECKSUMS = "checksums"
SAMPLE = "sample"


class DamagedDataError(ValueError):
    """Stored data is missing, truncated or altered."""


class Variable(NamedTuple):
    """An array with one entry a sample. `dimensions` are those that follow `sample`."""

    dimensions: tuple[str, ...]
    dtype: DTypeLike
    attrs: dict[str, Any]


class Coordinate(NamedTuple):
    """Values along one dimension; by default, the dimension that has the coordinate's name."""

    values: NDArray[Any]
    attrs: dict[str, Any]
    dimension: str | None = None


def sample_checksums(block: NDArray[Any]) -> NDArray[np.uint32]:
    return np.array([zlib.crc32(sample.tobytes()) for sample in block], np.uint32)
