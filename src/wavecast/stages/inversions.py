"""Tabulate and draw the inversions."""

from itertools import batched
from pathlib import Path
from typing import Any

from wavecast.inversion.estimate import Estimate
from wavecast.report.figures.inversions import plot_inversions
from wavecast.report.inversions import write_inversion_table


def run(
    settings: dict[str, Any], *, estimates: list[Path], tables: list[Path], figures: list[Path]
) -> None:
    labels, about = settings["labels"], {key: settings[key] for key in ("depth", "note")}
    by_trial = batched(map(Estimate.load, estimates), len(estimates) // len(labels))
    trials = dict(zip(labels, map(list, by_trial), strict=True))
    write_inversion_table(trials, tables[0].with_suffix(""), **about)
    for sample, stem in enumerate(dict.fromkeys(path.with_suffix("") for path in figures)):
        rows = {label: found[sample] for label, found in trials.items()}
        plot_inversions(rows, stem, title=f"Inversions of test survey {sample}", **about)
