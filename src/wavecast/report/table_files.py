"""What all tables share: how they show an error, and their three files."""

from pathlib import Path

import numpy as np
import pandas as pd

from wavecast.files import atomic_path
from wavecast.report.csv_files import write_csv
from wavecast.report.markup import TextTable, to_latex, to_markdown

ABSENT = "–"


def formatted(value: float, form: str) -> str:
    return format(value, form) if np.isfinite(value) else ABSENT


def error_text(error: float) -> str:
    """Four decimals, as the paper's tables have, unless those would hide or swamp the value."""
    if not np.isfinite(error):
        return "failed"
    if not 1e-3 <= error < 100:
        return f"{error:.1e}"
    return f"{error:.5f}" if error < 1e-2 else f"{error:.4f}"


def write_table(values: pd.DataFrame, table: TextTable, stem: str | Path) -> None:
    """Write the values to stem.csv, and the table to stem.md and stem.tex."""
    write_csv(values, f"{stem}.csv", table.note)
    for suffix, text in ((".md", to_markdown(table)), (".tex", to_latex(table))):
        with atomic_path(f"{stem}{suffix}") as temporary:
            temporary.write_text(text, encoding="utf-8")
