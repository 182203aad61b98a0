"""Read what `selection` wrote."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from wavecast.report.csv_files import read_csv
from wavecast.report.errors import mean_errors
from wavecast.report.sweeps.rates import sweep_trials
from wavecast.report.sweeps.scope import Scope


def read_run_errors(files: Sequence[Path]) -> pd.DataFrame:
    """A file at a time, so that memory does not grow with the seeds and data sets."""
    return pd.concat((mean_errors(read_csv(file)) for file in files), ignore_index=True)


def read_trials(files: Sequence[Path], scope: Scope) -> pd.DataFrame:
    return sweep_trials(pd.concat(map(read_csv, files), ignore_index=True), scope)
