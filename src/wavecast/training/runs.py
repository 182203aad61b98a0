"""A run's folder, and the trained model in it."""

import os
import warnings
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import torch

from wavecast.devices import choose_device
from wavecast.guest_sources import source_digest
from wavecast.models import build_model, is_guest
from wavecast.models.guest_settings import module_of, require_allowed
from wavecast.models.operator import Operator
from wavecast.training.records import REMEDY, finished_run
from wavecast.training.storage import load_tensors
from wavecast.training.tasks import Task, task_from


class TrainedRun(NamedTuple):
    model: Operator  # in evaluation mode, its weights frozen
    task: Task
    record: dict[str, Any]  # model, settings, task, recipe, samples and fingerprint
    device: torch.device


def load_run(
    run: str | os.PathLike[str], device: str | None = None, *, allow: str | Collection[str] = ()
) -> TrainedRun:
    """Read a run's folder, or its weights file. `allow` names the guests that may be imported."""
    file = finished_run(run).weights
    tensors, record = load_tensors(file, REMEDY)
    if is_guest(name := record["model"]):
        require_allowed(name, allow, file)
    # Loading must not move the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
        model = build_model(name, **record["settings"])
    put_weights(model, tensors, file, assign=True)
    if is_guest(name) and record.get("guest_code") != source_digest(module_of(name)):
        warnings.warn(
            f"The code of {name} has changed since {file} was trained, and so may its answers.",
            stacklevel=3,
        )
    chosen = choose_device(device)
    model.to(chosen).eval().requires_grad_(False)
    return TrainedRun(model, task_from(record["task"]), record, chosen)


def put_weights(
    model: Operator, tensors: Mapping[str, torch.Tensor], file: object, assign: bool = False
) -> None:
    try:
        model.load_state_dict(tensors, assign=assign)
    except RuntimeError as error:
        raise ValueError(
            f"The weights in {file} do not fit the network as it is built now. Give it the "
            f"settings and the code that it had then. {error}"
        ) from None
