"""Train one model from one seed, resuming its checkpoint if that has the same settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wavecast.datasets.reading import Store
from wavecast.digests import settings_digest
from wavecast.stages.task import task_of
from wavecast.stages.weights import require_current
from wavecast.training.recipe import Recipe
from wavecast.training.records import finished_run
from wavecast.training.trainer import train


def run(
    settings: dict[str, Any],
    *,
    training: Path,
    validation: Path,
    weights: Path,
    history: Path,
    device: str,
    start: Sequence[Path] = (),
    snapshots: bool = False,
) -> None:
    label = "/".join(weights.parent.parts[-3:])
    options = {"label": label, "device": device, "snapshots": snapshots}
    train_as_set(weights.parent, settings, training, validation, start, **options)


def train_as_set(
    folder: Path,
    settings: dict[str, Any],
    training: Path,
    validation: Path,
    start: Sequence[Path],
    **options: Any,
) -> None:
    """`start` holds the weights of the study's run that this one starts from, if there is one."""
    data = {
        "training": Store(training, settings["data"]["train"]),
        "validation": Store(validation, settings["data"]["validation"]),
    }
    options["start_from"] = (
        _current_start(settings["start"], start) if "start" in settings else None
    )
    train_on(folder, settings, task=task_of(data["training"], settings), **data, **options)


def _current_start(wanted: dict[str, Any], start: Sequence[Path]) -> Path:
    if "file" not in wanted:
        require_current(list(start), [wanted["trained_with"]])
        return start[0]
    found = finished_run(wanted["file"])
    if found.checksum != wanted["contents"]:
        raise ValueError(f"{found.weights} has changed since this run began. Run it again.")
    return found.weights


def train_on(folder: Path, settings: dict[str, Any], **options: Any) -> None:
    """`options` hold the task and the samples."""
    train(
        folder,
        model=settings["model"],
        settings=settings["settings"],
        recipe=Recipe(**settings["recipe"]),
        # Without the epochs, so that a run can be lengthened, or ended at its checkpoint.
        fingerprint=settings_digest(settings | {"recipe": settings["recipe"] | {"epochs": None}}),
        provenance=settings,
        **options,
    )
