"""Draw a test set's first wavefields, for its first source."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from wavecast.report.figures.wavefields import plot_wavefields

SHOWN = 2


def run(settings: dict[str, Any], *, examples: Path, files: list[Path]) -> None:
    with np.load(examples) as arrays:
        survey = json.loads(arrays["settings"].item())["data"]["solve"]["survey"]
        reference = arrays["pressure"][:SHOWN, 0]
        plot_wavefields(
            arrays["speed"][:SHOWN],
            reference.real if settings["real_part"] else reference,
            {model: arrays[f"prediction/{model}"][:SHOWN, 0] for model in settings["models"]},
            files[0].with_suffix(""),
            extent=survey["extent"],
            sources=survey["sources"][:1],
            test_set=settings["test_set"],
            frequency=survey["frequency"],
            imaginary=settings["imaginary"],
            note=settings["note"],
        )
