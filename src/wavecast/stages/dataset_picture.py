"""Draw a data set's first training samples."""

from pathlib import Path
from typing import Any

from wavecast.acquisition import receiver_positions
from wavecast.datasets.reading import Store
from wavecast.report.figures.dataset import plot_dataset

SHOWN = 2


def run(settings: dict[str, Any], *, dataset: Path, files: list[Path]) -> None:
    store = Store(dataset, settings["data"])
    survey, pressure = settings["data"]["solve"]["survey"], store["pressure"][:SHOWN]
    on_a_line = "receivers" in survey
    pressure = pressure[:, :, 0] if on_a_line else pressure[:, 0]
    plot_dataset(
        store["speed"][:SHOWN],
        pressure.real if settings["real_part"] else pressure,
        files[0].with_suffix(""),
        extent=survey["extent"],
        sources=survey["sources"] if on_a_line else survey["sources"][:1],
        receivers=receiver_positions(survey) if on_a_line else None,
        title=f"Data set {settings['name']}: training samples at {survey['frequency']:g} Hz",
        note=settings["note"],
    )
