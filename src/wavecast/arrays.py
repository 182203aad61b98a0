"""The .npz files of surveys, estimates and landscapes: named arrays, and a format version."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, is_zipfile

import numpy as np
from numpy.typing import NDArray

from wavecast.files import atomic_path

FORMAT_VERSION = 1


def save_arrays(path: str | os.PathLike[str], arrays: Mapping[str, Any]) -> None:
    given: dict[str, Any] = {name: value for name, value in arrays.items() if value is not None}
    # Given a name, NumPy would add its own suffix.
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, **given)


def load_arrays(
    path: str | os.PathLike[str], needed: Collection[str], optional: Collection[str]
) -> dict[str, NDArray[Any]]:
    """A file without a version, as users write them, has the first."""
    if not Path(path).is_file():
        raise ValueError(f"There is no file {path}.")
    if not is_zipfile(path):
        raise ValueError(f"{path} is not an .npz file, or it is cut short. Write it with np.savez.")
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except (ValueError, BadZipFile) as error:
        raise ValueError(f"{path} is damaged, or holds more than plain arrays: {error}") from None
    if (version := arrays.pop("format_version", 1)) != FORMAT_VERSION:
        raise ValueError(f"{path} has format {version}. Open it with a newer wavecast.")
    if missing := [name for name in needed if name not in arrays]:
        raise ValueError(f"{path} lacks {', '.join(missing)}. It holds {', '.join(arrays)}.")
    if unknown := [name for name in arrays if name not in (*needed, *optional)]:
        raise ValueError(
            f"{path} holds {unknown[0]}, which would be ignored. Remove it, or rename it: the "
            f"optional arrays are {', '.join(optional)}."
        )
    return arrays
