"""Draw the spread of the samples' errors."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.figures.violins import plot_violins
from wavecast.report.labels import SETUP_COLUMNS
from wavecast.stages.sample_errors import read_sample_errors


def run(settings: dict[str, Any], *, samples: list[Path], files: list[Path]) -> None:
    errors = pd.concat(_compact(file, settings["models"]) for file in samples)
    about = {key: settings[key] for key in ("compare", "activations", "note")}
    plot_violins(errors, files[0].with_suffix(""), **about)


def _compact(file: Path, models: list[str]) -> pd.DataFrame:
    """Just what is drawn, with each name stored once and not once a sample."""
    errors = read_sample_errors([file], models)[[*SETUP_COLUMNS, "seed", "test_set", "rel_l2"]]
    return errors.assign(
        **{
            name: errors[name].astype("category").astype("str")
            for name in errors.select_dtypes("str")
        }
    )
