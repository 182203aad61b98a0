"""Draw the loss landscapes, as contours and as surfaces."""

from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.analysis.landscape_file import read_landscape
from wavecast.digests import settings_digest
from wavecast.report.figures.landscapes import plot_contours, plot_surfaces
from wavecast.report.labels import labelled


def run(
    settings: dict[str, Any], *, losses: list[Path], contours: list[Path], surfaces: list[Path]
) -> None:
    landscapes, notes, samples = {}, [settings["note"]], set()
    labels = labelled(pd.DataFrame(settings["runs"]))["label"]
    for label, file, digest in zip(labels, losses, settings["made_with"], strict=True):
        landscape, record = read_landscape(file)
        if settings_digest(record["settings"]) != digest:  # Snakemake lost its record of settings.
            raise ValueError(
                f"{file} is out of date: it was made with other settings, weights or code. "
                "Run the workflow again with --forcerun landscape."
            )
        if landscape is None:
            notes.append(f"{label} is not drawn. {record['reason']}")
            continue
        landscapes[label] = landscape
        samples.add(record["settings"]["samples"])
        if not record["exact"]:
            notes.append(
                f"{label} shows a second training from the same seed, which ended at other "
                "weights than those in the tables: the first one's snapshots were missing."
            )
    counts = " or ".join(f"{count:,}" for count in sorted(samples))
    loss = f"Mean loss of {counts} training samples"
    note = " ".join(filter(None, notes))
    plot_contours(landscapes, contours[0].with_suffix(""), loss=loss, note=note)
    plot_surfaces(landscapes, surfaces[0].with_suffix(""), loss=loss, note=note)
