"""Read what the jobs measured, and show it over the seeds."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.analysis.bounds.records import read_record
from wavecast.analysis.bounds.theorems import Constants
from wavecast.report.labels import SETUP_COLUMNS, labelled
from wavecast.report.table_files import ABSENT

RUN_COLUMNS = [*SETUP_COLUMNS, "seed", "label"]
MEDIANS = "Values are medians over the seeds; the CSV has each run."


def read_runs(files: list[Path]) -> pd.DataFrame:
    """A row a run. Outside the theory, or after divergence, its `constants` are missing."""
    absent = {"training_risk": np.nan, "log10_upper": np.nan, "constants": None}
    runs = [absent | run for file in files for run in read_record(file)["runs"]]
    for run in runs:
        run["constants"] = run["constants"] and Constants(**run["constants"])
    return labelled(pd.DataFrame(runs)).sort_values(["label", "seed"], ignore_index=True)


def read_distances(file: Path) -> tuple[dict[str, float], pd.DataFrame]:
    """The training law's constants, and a row a test set."""
    record = read_record(file)
    return record["law"], pd.DataFrame(record["test_sets"])


def each_network(runs: pd.DataFrame, value: Callable[[Constants, Any], float]) -> list[float]:
    """`value` of each row's constants and the row itself, where it has constants."""
    return [
        value(run["constants"], run) if run["constants"] else np.nan for _, run in runs.iterrows()
    ]


def median_rows(values: pd.DataFrame, columns: list[str]) -> list[list[str]]:
    """A row of text for each model."""
    medians = values.groupby("label", observed=True)[columns].median()
    return [[str(label), *cells(row.to_dict(), columns)] for label, row in medians.iterrows()]


def cells(row: Mapping[Any, Any], columns: list[str]) -> list[str]:
    """A column named log10_… shows the number whose logarithm it holds."""
    return [
        power_text(row[name]) if name.startswith("log10_") else number_text(row[name])
        for name in columns
    ]


def number_text(value: float) -> str:
    if np.isnan(value):
        return ABSENT
    return f"{value:,.0f}" if 999.5 <= value < 1e6 else f"{value:.3g}"


def power_text(log10: float) -> str:
    """10 to this power, even if no float can hold it."""
    if not 6 <= log10 < np.inf:
        return number_text(10.0**log10)
    mantissa, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{mantissa}e+{int(log10) + int(carry):02d}"
