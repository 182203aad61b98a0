"""The training loop. It assumes no dimension and no equation: the task supplies those."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import torch

from wavecast.models.operator import Operator
from wavecast.training.checkpoints import Checkpoint, Position, State
from wavecast.training.examples import Batches, Examples
from wavecast.training.graphs import GraphedStep
from wavecast.training.history import Stopwatch, history_row
from wavecast.training.optimiser import AdamW, real_view
from wavecast.training.precision import choose_precision
from wavecast.training.progress import Progress
from wavecast.training.recipe import Recipe
from wavecast.training.snapshots import Snapshots
from wavecast.training.steps import mean_loss, training_step
from wavecast.training.stopping import best_of, has_stalled
from wavecast.training.tasks import Task


class Diverged(RuntimeError):
    """The loss or the weights stopped being finite."""


class Loop:
    """Trains a model in place, from the checkpoint at `path` if that was made under `record`."""

    def __init__(
        self,
        model: Operator,
        task: Task,
        recipe: Recipe,
        progress: Progress,
        path: Path,
        record: dict[str, Any],
        checkpoint_seconds: float,
        snapshots: bool = False,
    ):
        self.model, self.task, self.recipe, self.progress = model, task, recipe, progress
        self.checkpoint_seconds = checkpoint_seconds
        self.optimiser = AdamW(model.parameters(), recipe.weight_decay)
        self.checkpoint = Checkpoint(path, record, model, self.optimiser)
        self.device = next(model.parameters()).device
        precision = choose_precision(recipe.precision, model, self.device)
        self.snapshots = Snapshots(path.parent, record, model) if snapshots else None
        restored = self.checkpoint.restore(recipe.epochs, progress.say)
        self.position = restored or Position(precision=precision)
        if self.snapshots and self.position.history:
            self.snapshots.resume_from(self.checkpoint.whole_epoch)
        # A run that began in float32 stays in it, whatever machine resumes it.
        bfloat16 = precision == self.position.precision == "bfloat16"
        self.descend_batch: Callable[[Examples], torch.Tensor] = partial(
            training_step,
            model,
            task,
            self.optimiser,
            bfloat16=bfloat16,
            summed=recipe.summed_loss,
            clip=recipe.clip,
        )
        if self.device.type == "cuda" and model.capturable:
            self.descend_batch = GraphedStep(self.descend_batch, self.optimiser, self.device)
        self.saved_step, self.saved_at = self.position.step, perf_counter()
        self.unsaved: State | None = None
        progress.say(f"products in {'bfloat16' if bfloat16 else 'float32'}")

    def run(self, training: Batches, validation: Batches) -> None:
        self.progress.start(self.position.step)
        history = self.position.history
        epochs = range(len(history), self.recipe.epochs)
        try:
            for epoch in epochs:
                if has_stalled(history, self.recipe):
                    self.progress.say(f"stopping after epoch {epoch}: validation has stalled")
                    break
                losses = self._epoch(training, validation, epoch)
                if self.snapshots:  # First, so that no checkpoint is ahead of the snapshots.
                    self.snapshots.keep(epoch + 1)
                # Writing can take longer than a short epoch, and copying does not.
                self._copy(self._keeps_last_epoch())
                if epoch == epochs.start or self._save_is_due():
                    self._save()
                self.progress.end_epoch(self.position.step, losses)
        finally:
            self._save()
        # Only after the last checkpoint, so that a longer run validates as an unbroken one does.
        if "validation_loss" not in history[-1]:
            history[-1]["validation_loss"] = self._validate(validation)
            if self._keeps_last_epoch():
                self.checkpoint.best = self.model.state_dict()

    def _epoch(self, training: Batches, validation: Batches, epoch: int) -> dict[str, float]:
        self.stopwatch = Stopwatch(self.position.seconds, self.position.core_seconds)
        learning_rate = self.recipe.learning_rate_at(epoch)
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate
        losses = {"train_loss": self._descend(training, epoch)}
        self._require_finite_weights()
        if (epoch + 1) % self.recipe.validate_every == 0:
            losses["validation_loss"] = self._validate(validation)
        position = self.position
        position.history.append(history_row(epoch + 1, learning_rate, losses, self.stopwatch))
        position.loss_sum = position.seconds = position.core_seconds = 0.0
        return losses

    def step(self, batch: Examples) -> torch.Tensor:
        """Take the run's next step, and return the sum of the samples' losses, on the device."""
        torch.manual_seed(self.recipe.seed_for("step", self.position.step))
        loss = self.descend_batch(batch)
        self.position.step += 1
        return loss

    def _descend(self, training: Batches, epoch: int) -> float:
        """Take the steps that remain of an epoch, and return the whole epoch's mean loss."""
        position, size = self.position, self.recipe.batch_size
        shuffle = torch.Generator().manual_seed(self.recipe.seed_for("sample order", epoch))
        order = torch.randperm(len(training), generator=shuffle)
        steps = math.ceil(len(training) / size)
        first = position.step % steps
        # The sum stays on the device: reading it at every step would stall a GPU.
        loss_sum = torch.tensor(position.loss_sum, dtype=torch.float64, device=self.device)
        self.model.train()
        for index, batch in enumerate(training.batches(order[first * size :], size), first):
            loss_sum += self.step(batch)
            if index + 1 == steps:
                break  # The epoch's own report and checkpoint follow.
            if self.progress.due():
                mean = self._finite(loss_sum) / ((index + 1) * size)
                self.progress.report(position.step, {"train_loss": mean})
            if self._save_is_due():
                position.loss_sum = self._finite(loss_sum)
                position.seconds, position.core_seconds = self.stopwatch.read()
                self._require_finite_weights()
                self._copy()
                self._save()
        return self._finite(loss_sum) / len(training)

    def _validate(self, validation: Batches) -> float:
        return self._finite(mean_loss(self.model.eval(), self.task, validation))

    def _keeps_last_epoch(self) -> bool:
        history = self.position.history
        return bool(self.recipe.patience) and best_of(history, self.recipe).epoch == len(history)

    def _require_finite_weights(self) -> None:
        # A step can ruin the weights while its own loss, taken before it, is still finite.
        self._finite(torch.stack([real_view(p).sum() for p in self.model.parameters()]).sum())

    def _copy(self, is_best: bool = False) -> None:
        self.unsaved = self.checkpoint.copy(self.position, is_best)

    def _save_is_due(self) -> bool:
        return perf_counter() - self.saved_at >= self.checkpoint_seconds

    def _save(self) -> None:
        state, self.unsaved = self.unsaved, None
        if state:
            self.checkpoint.save(state)
            self.saved_step, self.saved_at = state.position.step, perf_counter()

    def _finite(self, tensor: torch.Tensor) -> float:
        if math.isfinite(value := float(tensor)):
            return value
        self._save()
        kept = (
            f"The last good checkpoint, from step {self.saved_step:,}, is {self.checkpoint.path}."
            if self.saved_step
            else "No checkpoint was written before that."
        )
        raise Diverged(
            "Training diverged: the loss or the weights were not finite by step "
            f"{self.position.step:,}. Lower learning_rate from {self.recipe.learning_rate:g}, and "
            f"check that no sample's target is all zeros. {kept}"
        )
