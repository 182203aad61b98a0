"""Write one table as CSV, Markdown and LaTeX."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.errors import mean_errors
from wavecast.report.tables import write_ood_table, write_set_table
from wavecast.stages.sample_errors import read_sample_errors


def run(settings: dict[str, Any], *, samples: list[Path], files: list[Path]) -> None:
    # A file at a time, so that memory does not grow with the seeds and test sets.
    errors = pd.concat(mean_errors(read_sample_errors([f], settings["models"])) for f in samples)
    stem = files[0].with_suffix("")
    about = {key: settings[key] for key in ("compare", "activations", "note")}
    if settings["summary"]:
        write_ood_table(errors, stem, **about)
    else:
        write_set_table(errors, errors["test_set"].iloc[0], stem, **about)
