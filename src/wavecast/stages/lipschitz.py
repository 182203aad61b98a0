"""Bound the Lipschitz constant of each model of one seed, from above and from below."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wavecast.analysis.bounds.constants import constants_of
from wavecast.analysis.bounds.lower import lower_bound
from wavecast.analysis.bounds.norms import as_vectors
from wavecast.analysis.bounds.records import write_record
from wavecast.analysis.bounds.upper import log10_upper_bound
from wavecast.datasets.reading import Store
from wavecast.models import is_guest
from wavecast.models.fourier import FourierOperator
from wavecast.stages.weights import require_current
from wavecast.training.examples import read_all
from wavecast.training.runs import TrainedRun, load_run
from wavecast.training.steps import model_outputs


def run(settings: dict[str, Any], *, training: Path, weights: list[Path], record: Path) -> None:
    store = Store(training, settings["data"])
    require_current(weights, settings["trained_with"])
    runs = []
    for file, columns in zip(weights, settings["runs"], strict=True):
        found = measure(load_run(file, "cpu"), store, columns["training_samples"], settings)
        runs.append(columns | found)
        print(f"{file}: the Lipschitz constant is at least {found['measured']:.4g}")
    write_record(record, runs=runs)


def measure(
    trained: TrainedRun, store: Store, seen: int, settings: dict[str, Any]
) -> dict[str, Any]:
    """`seen` is how many of the store's samples the model was trained on."""
    model, task, record, device = trained
    (name,) = model.inputs
    points = read_all(task, store, [name], device, settings["points"]).inputs[name]
    try:
        local = [lower_bound(model, point, settings["steps"]) for point in points.split(1)]
    except RuntimeError as error:
        if not is_guest(record["model"]):
            raise
        print(f"{record['model']} has no gradient in the speed, so none is measured: {error}")
        local = [np.nan] * len(points)
    found = {
        "points": len(local),
        "measured": float(np.max(local)),
        "measured_median": float(np.median(local)),
    }
    has_diverged = not all(weight.isfinite().all() for weight in model.parameters())
    if has_diverged or not isinstance(model, FourierOperator):
        return found
    shape = points.shape[2], points.shape[3]
    if (upper := log10_upper_bound(model, shape)) is None:  # layers that the theory does not know
        return found
    examples = read_all(task, store, [name], device, min(settings["samples"], seen))
    misses = as_vectors(model_outputs(model, examples) - examples.targets)
    return found | {
        "training_risk": torch.linalg.vector_norm(misses, dim=1).mean().item(),
        "log10_upper": upper,
        "constants": asdict(constants_of(model, shape)),
    }
