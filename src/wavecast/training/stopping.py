"""Early stopping. It follows from the history alone, so resuming a run changes nothing."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from wavecast.training.recipe import Recipe

type History = Sequence[Mapping[str, float]]


class Best(NamedTuple):
    epoch: int = 0  # none has been validated yet
    loss: float = inf


def best_of(history: History, recipe: Recipe) -> Best:
    """The last epoch whose validation loss beat the best before it by `min_improvement`."""
    best = Best()
    for row in history:
        if row.get("validation_loss", inf) < best.loss - recipe.min_improvement:
            best = Best(int(row["epoch"]), row["validation_loss"])
    return best


def has_stalled(history: History, recipe: Recipe) -> bool:
    if recipe.patience is None or not history or "validation_loss" not in history[-1]:
        return False
    return len(history) - best_of(history, recipe).epoch >= recipe.patience


def kept_epoch(record: Mapping[str, Any]) -> int:
    """The epoch that gave a finished run its weights."""
    return record.get("outcome", {}).get("kept_epoch") or record["recipe"]["epochs"]
