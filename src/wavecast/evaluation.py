"""Scoring a trained run on a test set, a block of samples at a time."""

import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from wavecast.training.examples import Examples, Samples, read_blocks
from wavecast.training.runs import load_run
from wavecast.training.steps import INFERENCE_BATCH, model_outputs, outputs_and_estimates


class Evaluation(NamedTuple):
    # A row a sample: `sample`, the task's metrics, any `error_estimate`. A metric of the whole set
    # stands on every row.
    errors: pd.DataFrame
    predictions: NDArray[Any]  # of the first samples, in the layout and units of the stored answer


def evaluate(
    run: str | os.PathLike[str], data: Samples, *, keep: int = 4, device: str | None = None
) -> Evaluation:
    """Score the run in a folder on arrays by name, keeping the first `keep` predictions."""
    if keep < 0:
        raise ValueError(f"keep is {keep}, but must be at least 0.")
    model, task, _, chosen = load_run(run, device)
    tables, predictions, tally = [], [], task.tally()
    for samples, examples in read_blocks(task, data, chosen, names=model.inputs):
        outputs, estimates = outputs_and_estimates(model, examples)
        errors = task.errors(outputs, examples.targets)
        if estimates:
            errors["error_estimate"] = torch.cat(estimates)
        if tally:
            tally.add(task.decode(outputs), task.decode(examples.targets))
        tables.append(pd.DataFrame({name: error.tolist() for name, error in errors.items()}))
        predictions.append(task.decode(outputs[: max(keep - samples.start, 0)]).cpu().numpy())
    table = pd.concat(tables, ignore_index=True).reset_index(names="sample")
    return Evaluation(table.assign(**tally.errors() if tally else {}), np.concatenate(predictions))


def rollout_errors(
    run: str | os.PathLike[str], trajectories: Any, *, device: str | None = None
) -> NDArray[np.float32]:
    """The loss, (sample, step), of a model that starts from frame 0 and is fed its own answers.

    `trajectories` is (sample, frame, *grid), and sliceable by sample.
    """
    model, task, _, chosen = load_run(run, device)
    count, frames = trajectories.shape[:2]
    errors = np.empty((count, frames - 1), np.float32)
    for start in range(0, count, INFERENCE_BATCH):
        samples = slice(start, start + INFERENCE_BATCH)
        block = np.asarray(trajectories[samples])
        state = block[:, 0]
        for step in range(1, frames):
            pair = Examples(*task.examples({"field": state, "target": block[:, step]}))
            pair = pair.map(lambda tensor: tensor.to(chosen))
            outputs = model_outputs(model, pair)
            errors[samples, step - 1] = task.loss(outputs, pair.targets).cpu().numpy()
            state = task.decode(outputs).cpu().numpy()
    return errors
