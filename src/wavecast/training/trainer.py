"""A training run, from stored samples to the files in its folder."""

import json
import math
import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from wavecast import media
from wavecast.devices import choose_device
from wavecast.files import atomic_path, discard_partials
from wavecast.guest_sources import source_digest
from wavecast.models import build_model, is_guest, model_settings
from wavecast.models.guest_settings import module_of
from wavecast.training.checkpoints import Position
from wavecast.training.examples import (
    Batches,
    Samples,
    read_all,
    read_blocks,
    read_for,
    sample_count,
)
from wavecast.training.history import COLUMNS, Stopwatch, history_row
from wavecast.training.loop import Diverged, Loop
from wavecast.training.progress import Progress
from wavecast.training.recipe import Recipe
from wavecast.training.records import CHECKPOINT, HISTORY, REMEDY, WEIGHTS, finished_run
from wavecast.training.runs import put_weights
from wavecast.training.starts import check_start
from wavecast.training.stopping import best_of
from wavecast.training.storage import checksum, load_tensors, save_tensors
from wavecast.training.streaming import StreamedExamples, fits, require_disk
from wavecast.training.tasks import Task


def train(
    run: str | os.PathLike[str],
    *,
    model: str,
    settings: Mapping[str, Any] | None = None,
    task: Task,
    training: Samples,
    validation: Samples,
    recipe: Recipe,
    fingerprint: str,
    start_from: str | os.PathLike[str] | None = None,
    provenance: Any = None,
    label: str | None = None,
    device: str | None = None,
    checkpoint_seconds: float = 60.0,
    stream: bool | None = None,
    snapshots: bool = False,
    may_diverge: bool = False,
) -> pd.DataFrame:
    """Train a model, write `model.safetensors` and `history.csv` in `run`, and return the history.

    Args:
        model, settings: As `build_model` takes them. The task sets the numbers of channels.
        training, validation: Arrays by name, each sliceable by sample.
        fingerprint: Identifies the data and the code. A checkpoint is resumed only if this, the
            model, the task, the recipe (but its epochs) and the sample counts all match.
        start_from: Another run's folder or weights file, to fine-tune. The optimiser and the
            schedule start afresh. A checkpoint is resumed only if it began from the same weights.
        provenance: Any JSON value, to be kept with the weights.
        label: Starts each line of progress. By default the model's name.
        device: By default CUDA when present, else the CPU.
        checkpoint_seconds: How often a checkpoint is written.
        stream: Whether to read each batch from disk. By default, only if the samples do not fit.
        snapshots: Whether to keep the weights of the start and of each epoch, in `run/snapshots`.
        may_diverge: Whether a loss that is not finite ends the run without an error. The file then
            holds the best weights so far if the recipe has `patience`, or else none.

    Raises:
        Diverged: If the loss is not finite. The last good checkpoint stays.
    """
    run, chosen = Path(run).expanduser(), choose_device(device)
    settings = model_settings(model, **{**(settings or {}), **task.model_settings(model)})
    count = sample_count(task, training, recipe.max_training_samples)
    held_out = sample_count(task, validation, recipe.max_validation_samples)
    record = {
        "model": model,
        "settings": settings,
        "task": task.description(),
        "recipe": asdict(recipe),
        "samples": {"training": count, "validation": held_out},
        "fingerprint": fingerprint,
    }
    if is_guest(model):
        record["guest_code"] = source_digest(module_of(model))
    if start_from is not None:
        start = _starting_weights(start_from, run, record)
        record["start"] = checksum(start)
    # Through JSON now, so that a value that it cannot hold fails before the training, not after.
    final_record = json.loads(json.dumps({**record, "provenance": provenance}))
    progress = Progress(label or model, recipe.epochs, math.ceil(count / recipe.batch_size))
    with torch.random.fork_rng(devices=[chosen] if chosen.type == "cuda" else []):
        torch.manual_seed(recipe.seed_for("initial weights"))
        network = build_model(model, **settings).to(chosen)
        stopwatch = Stopwatch()
        blocks = read_blocks(task, training, chosen, count, network.inputs)
        network.prepare((block.inputs, block.targets) for _, block in blocks)
        if start_from is not None:  # Last, since the weights belong with what their run prepared.
            put_weights(network, start, start_from)
            progress.say(f"starting from {start_from}")
        weights = sum(each.numel() for each in network.parameters() if each.requires_grad)
        progress.say(f"{weights:,} weights, {count:,} training samples, on {chosen}")
        position, kept, diverged = Position(), {}, False
        if not weights:  # That one pass was all of its training.
            position.history.append(history_row(1, 0.0, {}, stopwatch))
        elif recipe.epochs:
            path = run / CHECKPOINT
            loop = Loop(
                network, task, recipe, progress, path, record, checkpoint_seconds, snapshots
            )
            parts = [(training, count), (validation, held_out)]
            with ExitStack() as scope:
                try:
                    loop.run(*_hold(parts, loop, stream, run, scope))
                except Diverged:
                    if not may_diverge:
                        raise
                    progress.say(f"diverged by step {loop.position.step:,}, which ends the run")
                    diverged = True
            position, kept = loop.position, loop.checkpoint.best
    history = pd.DataFrame(position.history, columns=COLUMNS)
    with atomic_path(run / HISTORY) as temporary:
        history.to_csv(temporary, index=False)
    final_record |= {
        "precision": position.precision,
        "outcome": _outcome(position, recipe, diverged),
    }
    if "speed" in task.variables:  # By which `predict` tells speeds that are unlike these.
        speeds = training["speed"][: min(count, media.SAMPLES)]
        final_record["media"] = media.spans(np.asarray(speeds))
    save_tensors(run / WEIGHTS, kept if kept or diverged else network.state_dict(), final_record)
    # The checkpoint stays: a job that was started again meanwhile then has nothing to repeat.
    for name in (CHECKPOINT, HISTORY, WEIGHTS):
        discard_partials(run / name)
    return history


def _starting_weights(
    start_from: str | os.PathLike[str], run: Path, record: Mapping[str, Any]
) -> dict[str, torch.Tensor]:
    start = finished_run(start_from)
    if start.weights.resolve() == (run / WEIGHTS).resolve():
        raise ValueError(f"Training in {run} would overwrite its start. Give another folder.")
    check_start(record, start.record)
    return load_tensors(start.weights, REMEDY)[0]


def _outcome(position: Position, recipe: Recipe, diverged: bool) -> dict[str, Any]:
    """How the run ended, and the epoch and validation loss of the weights that it keeps."""
    epochs, best = len(position.history), best_of(position.history, recipe)
    kept: tuple[int | None, float | None] = (None, None)
    if recipe.patience and best.epoch:
        kept = best
    elif epochs and not diverged:
        kept = epochs, position.history[-1].get("validation_loss")
    return {
        "ended": "diverged" if diverged else "early" if epochs < recipe.epochs else "last epoch",
        "epochs": epochs,
        "kept_epoch": kept[0],
        "validation_loss": kept[1],
    }


def _hold(
    parts: list[tuple[Samples, int]],
    loop: Loop,
    stream: bool | None,
    folder: Path,
    scope: ExitStack,
) -> list[Batches]:
    """The first so many samples of each data set: on the device, or else streamed from disk."""
    names = loop.model.inputs
    read = partial(read_for, names, loop.task)
    sample = next(read(parts[0][0], 1))
    needed = sum(count for _, count in parts) * sum(tensor.nbytes for tensor in sample.tensors)
    if stream is None:
        stream = not fits(needed, loop.device)
    if not stream:
        return [read_all(loop.task, data, names, loop.device, count) for data, count in parts]
    folder.mkdir(parents=True, exist_ok=True)
    require_disk(needed, folder)
    loop.progress.say(f"streaming {needed / 1e6:,.0f} MB of samples through {folder}")
    return [StreamedExamples(read(*part), loop.device, folder, scope) for part in parts]
