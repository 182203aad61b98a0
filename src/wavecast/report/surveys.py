"""The table of a survey's errors: in all, at far offsets, and at new sources."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavecast.report.labels import labelled, set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import ABSENT, error_text, write_table

HEADINGS = {
    "rel_l2": "Whole survey",
    "rel_far": "Far offsets",
    "rel_trained_sources": "Trained sources",
    "rel_new_sources": "New sources",
}


def offsets_sentence(pressure: NDArray[Any], distances: NDArray[np.float64]) -> str:
    """Where the norm of surveys (sample, source, receiver) lies, by (source, receiver) distance."""
    energy = abs(pressure) ** 2
    shares = (energy / energy.sum((1, 2), keepdims=True)).mean(0)
    near, far = np.quantile(distances, [0.1, 0.5], method="lower")
    return (
        f"The pairs within {near:.0f} m of each other, the nearest tenth, hold "
        f"{shares[distances <= near].sum():.0%} of a survey's squared norm. Far offsets are the "
        f"farther half, from {far:.0f} m, and hold {shares[distances >= far].sum():.1%}."
    )


def write_survey_table(
    errors: pd.DataFrame, stem: str | Path, *, test_set: str, solved: int, offsets: str, note: str
) -> None:
    """Average over each model's runs.

    Args:
        errors: A row a run: the columns of `errors.mean_errors`, of `HEADINGS`, and `any_source`,
            which says whether the model answers for new sources.
        solved: How many samples the last two headings cover.
        offsets: From `offsets_sentence`.
    """
    runs = labelled(errors).groupby(["label", "model", "any_source"], observed=True)
    means = runs[list(HEADINGS)].mean(skipna=False).reset_index()
    caption = (
        f"Mean relative L² error: {set_label(test_set)}, {errors['samples'].max():,} samples. "
        f"{offsets} The last two columns are for the first {solved:,} samples: new sources lie one "
        "in each gap between the trained ones, and were solved for afresh."
    )
    rows = [
        [
            str(row["label"]),
            *(
                error_text(row[key]) if row["any_source"] or key != "rel_new_sources" else ABSENT
                for key in HEADINGS
            ),
        ]
        for row in means.to_dict("records")
    ]
    groups = [(heading, [""]) for heading in HEADINGS.values()]
    values = means.drop(columns="any_source")
    write_table(values, TextTable(caption, note, "Model", groups, rows, []), stem)
