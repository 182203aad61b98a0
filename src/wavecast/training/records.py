"""A run's files, and what they say of themselves. No torch, so that planning can read them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open

FORMAT_VERSION = 1
WEIGHTS = "model.safetensors"
HISTORY = "history.csv"
CHECKPOINT = "checkpoint.safetensors"
SNAPSHOTS = "snapshots"
REMEDY = "Copy it again, or delete it and train again."


class FinishedRun(NamedTuple):
    weights: Path
    record: dict[str, Any]
    checksum: str  # as the file states it, of its tensors and its record


def finished_run(run: str | os.PathLike[str]) -> FinishedRun:
    """From a run's folder, or its weights file."""
    path = Path(run).expanduser()
    weights = path if path.is_file() else path / WEIGHTS
    if not weights.is_file():
        if (path / CHECKPOINT).is_file():
            raise ValueError(f"Training in {path} has not finished. Run it again to resume it.")
        raise ValueError(f"There is no {WEIGHTS} in {path}. Give the folder of a finished run.")
    with opened(weights, REMEDY) as (file, header):
        record, checksum, names = json.loads(header["record"]), header["sha256"], file.keys()
    if not {"model", "settings", "task"} <= record.keys():
        raise ValueError(
            f"{path} is a checkpoint or a snapshot. Give the folder of a finished run."
        )
    if not names and record.get("outcome", {}).get("ended") == "diverged":
        raise ValueError(f"Training in {path} diverged, and left no weights. Use a lower rate.")
    return FinishedRun(weights, record, checksum)


def load_record(path: Path, remedy: str) -> dict[str, Any]:
    """The record alone. It reads no tensor, and so cannot check the checksum."""
    with opened(path, remedy) as (_, header):
        return json.loads(header["record"])


@contextmanager
def opened(path: Path, remedy: str, arrays: str = "numpy") -> Iterator[tuple[Any, dict[str, Any]]]:
    """The file and its header. `remedy` ends the message if it is damaged."""
    try:
        with safe_open(path, arrays) as file:
            header = json.loads((file.metadata() or {})["wavecast"])
            version = header["format_version"]
            if version > FORMAT_VERSION:
                raise ValueError(
                    f"{path} has format version {version}, but this wavecast reads up to "
                    f"{FORMAT_VERSION}. Upgrade wavecast."
                )
            yield file, header
    except (SafetensorError, json.JSONDecodeError, KeyError) as error:
        raise ValueError(
            f"{path} is damaged, or was not written by wavecast ({error!r}). {remedy}"
        ) from None
