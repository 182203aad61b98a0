"""A run's folder, and the trained model in it."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import torch

from wavecast.devices import choose_device
from wavecast.models import build_model
from wavecast.models.operator import Operator
from wavecast.training.storage import load_tensors
from wavecast.training.tasks import Task, task_from

WEIGHTS = "model.safetensors"
HISTORY = "history.csv"
CHECKPOINT = "checkpoint.safetensors"
SNAPSHOTS = "snapshots"
REMEDY = "Copy it again, or delete it and train again."


class TrainedRun(NamedTuple):
    model: Operator  # in evaluation mode, its weights frozen
    task: Task
    record: dict[str, Any]  # model, settings, task, recipe, samples and fingerprint
    device: torch.device


def load_run(run: str | os.PathLike[str], device: str | None = None) -> TrainedRun:
    """Read a run's folder, or its weights file."""
    path = Path(run).expanduser()
    weights = path if path.is_file() else path / WEIGHTS
    if not weights.is_file():
        if (path / CHECKPOINT).is_file():
            raise ValueError(f"Training in {path} has not finished. Run it again to resume it.")
        raise ValueError(f"There is no {WEIGHTS} in {path}. Give the folder of a finished run.")
    tensors, record = load_tensors(weights, REMEDY)
    if "position" in record:
        raise ValueError(f"{path} is a checkpoint. Give the folder of a finished run.")
    if not tensors and record.get("outcome", {}).get("ended") == "diverged":
        raise ValueError(f"Training in {path} diverged, and left no weights. Use a lower rate.")
    # Loading must not move the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
        model = build_model(record["model"], **record["settings"])
    model.load_state_dict(tensors, assign=True)
    chosen = choose_device(device)
    model.to(chosen).eval().requires_grad_(False)
    return TrainedRun(model, task_from(record["task"]), record, chosen)
