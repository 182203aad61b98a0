"""The training loop. It assumes no dimension and no equation: the task supplies those."""

import math
from pathlib import Path
from time import perf_counter
from typing import Any

import torch

from wavecast.models.operator import Operator
from wavecast.training.checkpoints import Checkpoint, Position
from wavecast.training.examples import Examples
from wavecast.training.progress import Progress
from wavecast.training.recipe import Recipe
from wavecast.training.steps import mean_loss, training_step
from wavecast.training.tasks import Task

HISTORY_COLUMNS = ["epoch", "learning_rate", "train_loss", "validation_loss", "seconds"]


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
    ):
        self.model, self.task, self.recipe, self.progress = model, task, recipe, progress
        self.checkpoint_seconds = checkpoint_seconds
        self.optimiser = torch.optim.AdamW(
            model.parameters(), weight_decay=recipe.weight_decay, fused=True
        )
        self.checkpoint = Checkpoint(path, record, model, self.optimiser)
        self.position = self.checkpoint.restore() or Position()
        self.saved_step = self.position.step
        if self.saved_step:
            progress.say(f"resuming after step {self.saved_step:,}, from {path}")
        elif path.exists():
            progress.say(f"starting afresh: {path} was made with other settings, data or code")

    def run(self, training: Examples, validation: Examples) -> None:
        self.progress.start(self.position.step)
        for epoch in range(len(self.position.history), self.recipe.epochs):
            self.clock = perf_counter()
            learning_rate = self.recipe.learning_rate_at(epoch)
            for group in self.optimiser.param_groups:
                group["lr"] = learning_rate
            losses = {
                "train_loss": self._descend(training, epoch),
                "validation_loss": self._finite(
                    mean_loss(self.model.eval(), self.task, validation)
                ),
            }
            seconds = self.position.seconds + perf_counter() - self.clock
            row = {"epoch": epoch + 1, "learning_rate": learning_rate, "seconds": seconds, **losses}
            self.position = Position(self.position.step, history=[*self.position.history, row])
            self._save()
            self.progress.end_epoch(self.position.step, losses)

    def _descend(self, training: Examples, epoch: int) -> float:
        """Take the steps that remain of an epoch, and return the whole epoch's mean loss."""
        position, device, size = self.position, training.targets.device, self.recipe.batch_size
        shuffle = torch.Generator().manual_seed(self.recipe.seed_for("sample order", epoch))
        batches = torch.randperm(len(training), generator=shuffle).to(device).split(size)
        # The sum stays on the device: reading it at every step would stall a GPU.
        loss_sum = torch.tensor(position.loss_sum, dtype=torch.float64, device=device)
        self.model.train()
        for index in range(position.step % len(batches), len(batches)):
            torch.manual_seed(self.recipe.seed_for("step", position.step))
            batch = training[batches[index]]
            loss_sum += training_step(self.model, self.task, self.optimiser, batch)
            position.step += 1
            if index + 1 == len(batches):
                break  # The epoch's own report and checkpoint follow.
            if self.progress.due():
                mean = self._finite(loss_sum) / ((index + 1) * size)
                self.progress.report(position.step, {"train_loss": mean})
            if (elapsed := perf_counter() - self.clock) >= self.checkpoint_seconds:
                position.loss_sum = self._finite(loss_sum)
                position.seconds += elapsed
                self._save()
                self.clock = perf_counter()
        return self._finite(loss_sum) / len(training)

    def _save(self) -> None:
        # A step can ruin the weights while its own loss, taken before it, is still finite.
        self._finite(torch.stack([p.detach().sum() for p in self.model.parameters()]).sum())
        self.checkpoint.save(self.position)
        self.saved_step = self.position.step

    def _finite(self, tensor: torch.Tensor) -> float:
        if math.isfinite(value := float(tensor)):
            return value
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
