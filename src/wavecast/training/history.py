"""The rows of a run's history."""

from collections.abc import Mapping
from time import perf_counter, process_time

COLUMNS = ["epoch", "learning_rate", "train_loss", "validation_loss", "seconds", "core_seconds"]


class Stopwatch:
    """Time on the clock and on the CPU's cores, counted on from the given values."""

    def __init__(self, seconds: float = 0.0, core_seconds: float = 0.0):
        self.start, self.core_start = perf_counter() - seconds, process_time() - core_seconds

    def read(self) -> tuple[float, float]:
        return perf_counter() - self.start, process_time() - self.core_start


def history_row(
    epoch: int, learning_rate: float, losses: Mapping[str, float], stopwatch: Stopwatch
) -> dict[str, float]:
    times = dict(zip(("seconds", "core_seconds"), stopwatch.read(), strict=True))
    return {"epoch": epoch, "learning_rate": learning_rate, **losses, **times}
