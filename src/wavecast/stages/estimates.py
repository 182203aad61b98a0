"""Tabulate and draw how well models' own estimates track their errors."""

from pathlib import Path
from typing import Any

from wavecast.report.estimates import write_estimate_table
from wavecast.report.figures.estimates import plot_estimates
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any], *, samples: list[Path], tables: list[Path], figures: list[Path]
) -> None:
    errors = read_sample_errors(samples, settings["models"])
    write_estimate_table(errors, tables[0].with_suffix(""), note=settings["note"])
    plot_estimates(errors, figures[0].with_suffix(""), note=settings["note"])
