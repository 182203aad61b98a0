"""Simulate the noisy surveys that the inversions read."""

from pathlib import Path
from typing import Any

from wavecast.acquisition import stored_geometry
from wavecast.datasets.reading import Store
from wavecast.inversion.observations import Observations


def run(settings: dict[str, Any], *, speeds: Path, surveys: list[Path]) -> None:
    store, survey = Store(speeds, settings["speeds"]), settings["survey"]
    for sample, (speed, path) in enumerate(zip(store["speed"][:], surveys, strict=True)):
        Observations.simulate(
            speed,
            **stored_geometry(survey, speed.shape),
            frequencies=settings["frequencies"],
            noise=settings["noise"],
            tolerance=settings["data_tolerance"],
            seed=sample,
        ).save(path)
