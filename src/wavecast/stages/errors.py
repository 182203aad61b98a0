"""Write the study's one tidy table of errors."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.csv_files import read_csv, write_csv
from wavecast.report.errors import mean_errors


def run(settings: dict[str, Any], *, samples: list[Path], table: Path) -> None:
    errors = pd.concat(mean_errors(read_csv(file)) for file in samples)
    write_csv(errors, table, settings["note"])
