"""Checks of where a command will write, made before its work."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

# Marks a zarr folder as a result of solve or predict, and so as one that they may replace.
CONTENT = "wavecast wavefields"
# All that one can hold. Its own list would not do: xarray adds a user's variables to that.
MEMBERS = {
    *("zarr.json", "pressure", "solved", "error", "estimate", "speed", "frequency", "x", "z"),
    *("source_x", "source_z", "receiver_x", "receiver_z"),
}
PICTURES = (".png", ".pdf")


def check_output(
    option: str, path: Path | None, suffixes: Collection[str], inputs: Iterable[Path]
) -> None:
    if path is None:
        return
    if path.suffix not in suffixes:
        raise ValueError(
            f"{option} is {path}, but needs a name that ends in {' or '.join(suffixes)}."
        )
    if path.exists():
        for given in (each.expanduser().resolve() for each in inputs):
            if given.exists() and any(map(path.samefile, (given, *given.parents))):
                raise ValueError(
                    f"{option} would overwrite the input {given}. Choose another name."
                )
        if path.suffix == ".zarr":
            _check_replaceable(option, path)
        elif not path.is_file():
            raise ValueError(
                f"{option} is {path}, which exists and is no file. Choose another name."
            )
    folder = _nearest_folder(path)
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ValueError(f"{option} cannot be written in {folder}: {error.strerror}.") from None


def check_room(path: Path, size: int) -> None:
    if size > (free := shutil.disk_usage(_nearest_folder(path)).free):
        raise ValueError(
            f"The result is too large for the disk: {path} needs {size / 1e9:,.1f} GB, and "
            f"{free / 1e9:,.1f} GB is free. Give --receiver, or fewer sources or frequencies."
        )


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in path.absolute().parents if folder.exists())


def _check_replaceable(option: str, path: Path) -> None:
    try:
        group = json.loads((path / "zarr.json").read_bytes())
        ours = MEMBERS if group["attributes"]["content"] == CONTENT else set()
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    foreign = sorted({each.name for each in path.iterdir()} - ours) if path.is_dir() else []
    if foreign or not path.is_dir():
        what = f"holds {foreign[0]}, which" if foreign else "is a file that"
        raise ValueError(
            f"{option} is {path}, but that {what} is not from wavecast solve or predict. "
            "Choose another name, or remove it yourself."
        )
