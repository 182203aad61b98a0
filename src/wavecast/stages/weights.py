"""Check that trained weights are those that the config asks for."""

from pathlib import Path
from typing import Any

from wavecast.digests import settings_digest
from wavecast.training.records import REMEDY, load_record


def require_current(weights: list[Path], digests: list[str]) -> None:
    for file, digest in zip(weights, digests, strict=True):
        current_record(file, digest, "train")


def current_record(file: Path, digest: str, rule: str) -> dict[str, Any]:
    """Refuse weights made otherwise, as when Snakemake has lost its record of settings."""
    record = load_record(file, REMEDY)
    if settings_digest(record["provenance"]) != digest:
        raise ValueError(
            f"{file} is out of date: it was trained with other settings, data or code. "
            f"Run the workflow again with --forcerun {rule}."
        )
    return record
