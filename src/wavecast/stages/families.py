"""Tabulate the laws of some families."""

from pathlib import Path
from typing import Any

from wavecast.report.descriptions import write_family_table


def run(settings: dict[str, Any], *, files: list[Path]) -> None:
    write_family_table(settings["families"], files[0].with_suffix(""), note=settings["note"])
