"""A large file's SHA-256, computed once for each state of the file."""

import hashlib
import sys
from pathlib import Path

from wavecast.digests import settings_digest
from wavecast.files import atomic_path

REMEMBERED = Path(".snakemake/wavecast/checksums")
NOTICEABLE_BYTES = 10**9


def file_checksum(path: Path) -> str:
    """Jobs depend on this and not on the date, so that a copy or a `touch` costs no training."""
    status = path.stat()
    # A program can put back the time of the last edit, but not st_ctime.
    state = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    record = REMEMBERED / settings_digest(state)
    if not record.exists():
        if status.st_size > NOTICEABLE_BYTES:
            size = f"{status.st_size / 1e9:,.1f} GB"
            print(f"Reading {path} ({size}) once, for its checksum.", file=sys.stderr)
        with path.open("rb") as file, atomic_path(record) as temporary:
            temporary.write_text(hashlib.file_digest(file, "sha256").hexdigest())
    return record.read_text()
