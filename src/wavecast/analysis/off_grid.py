"""A survey model's error at sources between those that it was trained on."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from wavecast.grid import Matrix
from wavecast.metrics import relative_error
from wavecast.prediction import BornSurrogate, Surrogate

GOLDEN = (np.sqrt(5) - 1) / 2


def sources_between(sources: Matrix) -> Matrix:
    """One in each gap, at fractions that spread evenly and fall on no grid."""
    fractions = (GOLDEN * np.arange(1, len(sources))) % 1
    return sources[:-1] + fractions[:, None] * np.diff(sources, axis=0)


def mean_error(model: Surrogate, speed: NDArray[Any], truth: NDArray[Any], **survey: Any) -> float:
    """Of the model as it is scored, against `solve`'s answer for the same arguments."""
    if isinstance(model, BornSurrogate):
        predicted, _ = model.predict(speed, **survey, tolerance=None, return_estimate=True)
    else:
        predicted = model.predict(speed, **survey)
    if model.task.real_part:
        predicted, truth = predicted.real, truth.real
    return relative_error(torch.tensor(predicted), torch.tensor(truth)).mean().item()
