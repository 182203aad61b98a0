"""Progress and time left, as whole lines that read the same in a terminal and in a log file."""

import sys
from collections.abc import Mapping
from datetime import timedelta
from math import inf
from time import perf_counter

# Ends of epochs are reported no more often than this, and a long epoch this often.
EPOCH_LINE_SECONDS = 10.0
BATCH_LINE_SECONDS = 30.0


class Progress:
    def __init__(self, label: str, epochs: int, steps_per_epoch: int):
        self.label, self.epochs, self.steps_per_epoch = label, epochs, steps_per_epoch
        self.last_epoch_line = -inf
        self.start(0)

    def start(self, step: int) -> None:
        """Measure the pace from now, when `step` steps are done."""
        self.first_step = step
        self.started = self.last_line = perf_counter()

    def say(self, line: str) -> None:
        print(f"{self.label}: {line}", file=sys.stderr, flush=True)

    def due(self) -> bool:
        return perf_counter() - self.last_line >= BATCH_LINE_SECONDS

    def end_epoch(self, step: int, losses: Mapping[str, float]) -> None:
        last = step == self.epochs * self.steps_per_epoch
        if last or perf_counter() - self.last_epoch_line >= EPOCH_LINE_SECONDS:
            self.report(step, losses)
            self.last_epoch_line = self.last_line

    def report(self, step: int, losses: Mapping[str, float]) -> None:
        self.last_line = perf_counter()
        pace = (self.last_line - self.started) / (step - self.first_step)
        left = timedelta(seconds=round(pace * (self.epochs * self.steps_per_epoch - step)))
        epoch, batch = divmod(step - 1, self.steps_per_epoch)
        values = "".join(f"{name} {value:.4g}  " for name, value in losses.items())
        self.say(
            f"epoch {epoch + 1}/{self.epochs}  batch {batch + 1}/{self.steps_per_epoch}  "
            f"{values}time left {left}"
        )
