"""Draw a test set's first surveys."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from wavecast.acquisition import receiver_positions
from wavecast.report.figures.surveys import plot_surveys

SHOWN = 2


def run(settings: dict[str, Any], *, examples: Path, files: list[Path]) -> None:
    with np.load(examples) as arrays:
        survey = json.loads(arrays["settings"].item())["data"]["solve"]["survey"]
        reference = arrays["pressure"][:SHOWN, :, 0]
        plot_surveys(
            arrays["speed"][:SHOWN],
            reference.real if settings["real_part"] else reference,
            {model: arrays[f"prediction/{model}"][:SHOWN, :, 0] for model in settings["models"]},
            files[0].with_suffix(""),
            extent=survey["extent"],
            sources=np.array(survey["sources"]),
            receivers=receiver_positions(survey),
            test_set=settings["test_set"],
            note=settings["note"],
        )
