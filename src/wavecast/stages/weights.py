"""Check that trained weights are those that the config asks for."""

from pathlib import Path

from wavecast.digests import settings_digest
from wavecast.training.runs import load_run


def require_current(weights: list[Path], digests: list[str]) -> None:
    """Refuse weights made otherwise, as when Snakemake has lost its record of settings."""
    for file, digest in zip(weights, digests, strict=True):
        if settings_digest(load_run(file, "cpu").record["provenance"]) != digest:
            raise ValueError(
                f"{file} is out of date: it was trained with other settings, data or code. "
                "Run the workflow again with --forcerun train."
            )
