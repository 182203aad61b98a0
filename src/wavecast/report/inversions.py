"""The table of inversions: each method and forward map, as a mean over the surveys."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from wavecast.inversion.estimate import Estimate
from wavecast.inversion_options import POOR_FIT
from wavecast.report.markup import TextTable
from wavecast.report.table_files import formatted, write_table

COLUMNS = {
    "start_error": ("Start's error (m/s)", ".0f"),
    "error": ("Error (m/s)", ".0f"),
    "error_ratio": ("Ratio", ".2f"),
    "spread": ("Spread (m/s)", ".0f"),
    "misfit": ("Misfit", ".4f"),
    "seconds": ("Time (s)", ".1f"),
}


def write_inversion_table(
    trials: Mapping[str, list[Estimate]], stem: Path, *, depth: float, note: str
) -> None:
    """`trials` holds each one's estimates, by its name. The CSV has a row for each estimate."""
    values = pd.DataFrame(
        {
            "label": label,
            "method": estimate.method,
            "forward": estimate.forward,
            "sample": sample,
            "frequencies": " ".join(f"{each:g}" for each in estimate.frequencies),
            **(scores := estimate.scores(depth))._asdict(),
            "error_ratio": scores.error / scores.start_error,
            "misfit": estimate.misfits[-1],
            "seconds": estimate.seconds,
            "fits": estimate.fits,
        }
        for label, estimates in trials.items()
        for sample, estimate in enumerate(estimates)
    )
    rows = [
        [
            str(label),
            own["frequencies"].iloc[0].replace(" ", ", "),
            *(formatted(own[column].mean(), form) for column, (_, form) in COLUMNS.items()),
            f"{own['fits'].sum()} of {len(own)}",
        ]
        for label, own in values.groupby("label", sort=False)
    ]
    headings = ["Hz", *(heading for heading, _ in COLUMNS.values()), "Fit"]
    caption = (
        f"Inversions: means over the test surveys ({values['sample'].nunique()}). Errors and "
        f"spreads are root mean squares in the top {depth:g} m. The misfit is relative, at the "
        f"highest frequency, and always by the solver; the noise is "
        f"{next(iter(trials.values()))[0].noise:g}. Fit counts the estimates with no misfit "
        f"above {POOR_FIT} times that. Do not trust the others."
    )
    groups = [(heading, [""]) for heading in headings]
    table = TextTable(caption, note, "Method, forward map", groups, rows, [])
    write_table(values.drop(columns="label"), table, stem)
