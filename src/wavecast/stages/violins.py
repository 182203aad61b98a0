"""Draw the spread of the samples' errors."""

from pathlib import Path
from typing import Any

from wavecast.report.figures.violins import plot_violins
from wavecast.stages.sample_errors import read_sample_errors


def run(settings: dict[str, Any], *, samples: list[Path], files: list[Path]) -> None:
    errors = read_sample_errors(samples, settings["models"])
    about = {key: settings[key] for key in ("compare", "activations", "note")}
    plot_violins(errors, files[0].with_suffix(""), **about)
