"""The JSON files in which measurements wait for their tables."""

import json
from pathlib import Path
from typing import Any

from wavecast.files import atomic_path

FORMAT_VERSION = 1


def write_record(path: Path, **values: Any) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps({"format_version": FORMAT_VERSION, **values}, indent=1))


def read_record(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(path.read_text())
    if (version := record.get("format_version")) != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, but this wavecast reads version "
            f"{FORMAT_VERSION}. Delete it, and run the workflow again."
        )
    return record
