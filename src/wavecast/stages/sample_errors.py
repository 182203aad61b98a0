"""Read what evaluations wrote."""

from pathlib import Path

import pandas as pd

from wavecast.report.csv_files import read_csv
from wavecast.report.labels import entries


def read_sample_errors(files: list[Path], models: list[str]) -> pd.DataFrame:
    """The rows of these entries of the config's `models`. Other experiments may share the files."""
    errors = pd.concat(map(read_csv, files), ignore_index=True)
    return errors[entries(errors).isin(models)]
