"""The time and memory that each finished job took. The report adds up the times."""

import json
import resource
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wavecast.digests import settings_digest
from wavecast.files import atomic_path
from wavecast.jobs import STATE

RECORDS = STATE / "times"
FORMAT_VERSION = 1


@contextmanager
def recorded(
    stage: str, outputs: Mapping[str, str | list[str]], limits: Mapping[str, Any] | None = None
) -> Iterator[None]:
    """Record the block's use if it succeeds. A rerun replaces the job's earlier record."""
    began = time.perf_counter()
    yield
    first = next(
        path
        for paths in outputs.values()
        for path in ([paths] if isinstance(paths, str) else paths)
    )
    record = {
        "format_version": FORMAT_VERSION,
        "stage": stage,
        "output": first,
        "seconds": time.perf_counter() - began,
        "core_seconds": time.process_time(),
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
        "limits": limits or {},
    }
    with atomic_path(RECORDS / f"{settings_digest(first)}.json") as temporary:
        temporary.write_text(json.dumps(record))


def job_times(folders: list[str]) -> list[dict[str, Any]]:
    """The records of the jobs whose results still lie in one of these folders."""
    records = (json.loads(file.read_text()) for file in RECORDS.glob("*.json"))
    return [
        record
        for record in records
        if record["format_version"] == FORMAT_VERSION
        and (output := Path(record["output"])).exists()
        and any(map(output.is_relative_to, folders))
    ]
