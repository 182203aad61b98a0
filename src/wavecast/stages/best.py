"""Copy the weights of a model's seed that has the least error on the validation split."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from wavecast.files import atomic_path
from wavecast.report.csv_files import write_csv
from wavecast.report.errors import mean_errors
from wavecast.stages.sample_errors import read_sample_errors


def run(
    settings: dict[str, Any], *, samples: list[Path], weights: list[Path], best: Path, seeds: Path
) -> None:
    errors = mean_errors(read_sample_errors(samples, [settings["model"]]))
    finite = errors[np.isfinite(errors["rel_l2"])].set_index("seed")["rel_l2"]
    if finite.empty:
        raise ValueError(
            f"No seed of {settings['model']} has a finite error on the validation split. "
            "Lower its learning_rate."
        )
    chosen = finite.idxmin()
    write_csv(errors.assign(chosen=errors["seed"] == chosen), seeds)
    with atomic_path(best) as temporary:
        shutil.copyfile(weights[settings["seeds"].index(chosen)], temporary)
    print(f"{best}: seed {chosen}, with a validation error of {finite.min():.4g}")
