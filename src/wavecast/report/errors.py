"""The one tidy table of errors: a row for each trained model and test set."""

import pandas as pd

from wavecast.report.labels import SETUP_COLUMNS

KEY_COLUMNS = [*SETUP_COLUMNS, "seed", "status", "test_set"]


def mean_errors(sample_errors: pd.DataFrame) -> pd.DataFrame:
    """Average per-sample errors over each run and test set.

    Args:
        sample_errors: The columns KEY_COLUMNS, `sample`, `rel_l2` and any further metrics. A run
            that gave no predictions has one row a test set, with `sample` and the metrics missing.

    Returns:
        KEY_COLUMNS, `samples`, `rel_l2` and the further metrics. One sample whose error is not a
        number makes its mean not a number: a failure never improves a score.
    """
    required = [*KEY_COLUMNS, "sample", "rel_l2"]
    if missing := [column for column in required if column not in sample_errors]:
        raise ValueError(f"The per-sample errors lack the columns {missing}.")
    metrics = ["rel_l2", *(column for column in sample_errors if column not in required)]
    runs = sample_errors.groupby(KEY_COLUMNS, sort=False, dropna=False)
    errors = runs[metrics].mean(skipna=False)
    errors.insert(0, "samples", runs["sample"].count())
    return errors.reset_index()
