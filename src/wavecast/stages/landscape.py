"""Evaluate one run's training loss on the plane of its trajectory."""

import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from torch import Tensor

from wavecast.analysis.landscape_file import write_landscape
from wavecast.analysis.landscape_plane import NoPlane
from wavecast.analysis.landscape_trajectory import whole_trajectory
from wavecast.analysis.landscapes import loss_landscape
from wavecast.datasets.reading import Store
from wavecast.stages.weights import require_current
from wavecast.training.examples import read_all
from wavecast.training.runs import load_run
from wavecast.training.steps import mean_loss
from wavecast.training.stopping import kept_epoch

POINTS_A_LINE = 200


def run(
    settings: dict[str, Any],
    *,
    training: Path,
    validation: Path,
    weights: Path,
    losses: Path,
    device: str,
    start: Sequence[Path] = (),
) -> None:
    require_current([weights], [settings["trained_with"]])
    model, task, record, chosen = load_run(weights, device)
    trained_with, label = record["provenance"], "/".join(weights.parent.parts[-3:])

    def say(line: str) -> None:
        print(f"{label}: {line}", file=sys.stderr)

    def replay(folder: Path, epochs: int) -> None:
        from wavecast.stages.train import train_as_set  # Seldom needed, and slow to import.

        say(f"snapshots are missing, so a copy of the run is trained to epoch {epochs} in {folder}")
        shortened = trained_with | {"recipe": trained_with["recipe"] | {"epochs": epochs}}
        options = {"label": f"{label} (replay)", "device": device, "snapshots": True}
        train_as_set(folder, shortened, training, validation, start, **options)

    try:
        if not list(model.parameters()):
            raise NoPlane("This model has no weights to train.")
        if any(getattr(part, "track_running_stats", False) for part in model.modules()):
            raise NoPlane("This model's batch statistics change too, and no snapshot holds them.")
        if (epochs := kept_epoch(record)) < 2:
            raise NoPlane(f"A plane needs at least 2 epochs, and this model had {epochs}.")
        snapshots, exact = whole_trajectory(weights.parent, replay)
        store = Store(training, trained_with["data"]["train"])
        examples = read_all(task, store, model.inputs, chosen, settings["samples"])
        done, total = count(1), 2 * (settings["grid"]["points"] ** 2 + len(snapshots))

        def loss() -> Tensor:
            if (number := next(done)) % POINTS_A_LINE == 0:
                say(f"point {number:,} of {total:,}")
            return mean_loss(model, task, examples)

        landscape = loss_landscape(model, loss, snapshots, **settings["grid"])
    except NoPlane as reason:
        say(f"no landscape. {reason}")
        write_landscape(losses, None, {"settings": settings, "reason": str(reason)})
        return
    say(f"the plane holds {landscape.explained.sum():.1%} of the trajectory's variance")
    write_landscape(losses, landscape, {"settings": settings, "exact": exact})
