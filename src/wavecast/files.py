"""Writes that either finish or leave the old file as it was."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path, and rename it to `path` if the block succeeds.

    The block makes a file or a directory there. The temporary path has the final name, inside a
    hidden folder beside `path`, so writers that choose a format by the suffix work unchanged.
    Missing parent folders are made.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", suffix=".partial", dir=path.parent))
    try:
        temporary = scratch / path.name
        yield temporary
        if temporary.is_dir() and path.is_dir():
            # A rename cannot replace a directory that holds files.
            path.rename(scratch / f"{path.name}.old")
        temporary.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def discard_partials(path: Path) -> None:
    """Delete what killed writers of `path` left behind. Call it only when none is running."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        shutil.rmtree(scratch, ignore_errors=True)
