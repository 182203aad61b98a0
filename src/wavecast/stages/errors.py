"""Write the study's one tidy table of errors."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.csv_files import read_csv, write_csv
from wavecast.report.errors import KEY_COLUMNS, mean_errors


def run(settings: dict[str, Any], *, samples: list[Path], table: Path) -> None:
    errors = pd.concat(mean_errors(read_csv(file)) for file in samples)
    # An experiment that is scored apart may share a run with another.
    errors = errors.drop_duplicates(KEY_COLUMNS, ignore_index=True)
    write_csv(errors, table, errors["dataset"].map(settings["notes"]))
