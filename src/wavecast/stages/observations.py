"""Simulate the noisy surveys that the inversions read."""

from pathlib import Path
from typing import Any

import numpy as np

from wavecast.acquisition import receiver_positions
from wavecast.datasets.reading import Store
from wavecast.inversion.observations import Observations


def run(settings: dict[str, Any], *, speeds: Path, surveys: list[Path]) -> None:
    store, survey = Store(speeds), settings["survey"]
    store.require(settings["speeds"])
    for sample, (speed, path) in enumerate(zip(store["speed"][:], surveys, strict=True)):
        Observations.simulate(
            speed,
            spacing=np.array(survey["extent"]) / (np.array(speed.shape[::-1]) - 1),
            frequencies=settings["frequencies"],
            sources=survey["sources"],
            receivers=receiver_positions(survey),
            noise=settings["noise"],
            tolerance=settings["data_tolerance"],
            seed=sample,
        ).save(path)
