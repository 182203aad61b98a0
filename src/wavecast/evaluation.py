"""Scoring a trained run on a test set, a block of samples at a time."""

import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from wavecast.training.examples import Samples, read_blocks
from wavecast.training.runs import load_run
from wavecast.training.steps import outputs_and_estimates


class Evaluation(NamedTuple):
    errors: pd.DataFrame  # a row a sample: `sample`, the task's metrics, any `error_estimate`
    predictions: NDArray[Any]  # of the first samples, in the layout and units of the stored answer


def evaluate(
    run: str | os.PathLike[str], data: Samples, *, keep: int = 4, device: str | None = None
) -> Evaluation:
    """Score the run in a folder on arrays by name, keeping the first `keep` predictions."""
    if keep < 0:
        raise ValueError(f"keep is {keep}, but must be at least 0.")
    model, task, _, chosen = load_run(run, device)
    tables, predictions = [], []
    for samples, examples in read_blocks(task, data, chosen, names=model.inputs):
        outputs, estimates = outputs_and_estimates(model, examples)
        errors = task.errors(outputs, examples.targets)
        if estimates:
            errors["error_estimate"] = torch.cat(estimates)
        tables.append(pd.DataFrame({name: error.tolist() for name, error in errors.items()}))
        predictions.append(task.decode(outputs[: max(keep - samples.start, 0)]).cpu().numpy())
    table = pd.concat(tables, ignore_index=True).reset_index(names="sample")
    return Evaluation(table, np.concatenate(predictions))
