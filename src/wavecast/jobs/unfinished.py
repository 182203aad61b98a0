"""A list of the jobs that were started and not seen to succeed. The next run repeats them.

Snakemake's own marks have gaps. It sets them after it has begun to delete a job's old results. A
failed job is recorded as made with its new settings, so what was built on the old ones looks
current. And a cluster job that outlives its run clears its mark, but records no settings.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from wavecast.digests import settings_digest
from wavecast.files import atomic_path
from wavecast.jobs import STATE

MARKS = STATE / "unfinished"


def mark(outputs: Sequence[str]) -> None:
    for output in outputs:
        with atomic_path(_mark_of(output)) as temporary:
            temporary.write_text(json.dumps(output))


def unmark(outputs: Sequence[str]) -> None:
    for output in outputs:
        _mark_of(output).unlink(missing_ok=True)


def marked() -> set[str]:
    outputs = set()
    for file in MARKS.glob("*.json"):
        # A dry run may look while a real one is at work.
        with suppress(FileNotFoundError):
            outputs.add(json.loads(file.read_text()))
    return outputs


def _mark_of(output: str) -> Path:
    return MARKS / f"{settings_digest(output)}.json"
