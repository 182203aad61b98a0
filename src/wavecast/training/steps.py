"""One optimiser step, and one pass over held-out examples. Neither waits for the device."""

from functools import partial

import torch
from torch import Tensor

from wavecast.models.operator import Operator
from wavecast.training.examples import Batches, Examples
from wavecast.training.optimiser import Optimiser, clip_entries
from wavecast.training.precision import autocast
from wavecast.training.tasks import Task

INFERENCE_BATCH = 64


def training_step(
    model: Operator,
    task: Task,
    optimiser: Optimiser,
    batch: Examples,
    bfloat16: bool = False,
    summed: bool = False,
    clip: float | None = None,
) -> Tensor:
    """Descend the batch's mean or `summed` loss, and return the sum of its samples' losses.

    `bfloat16` reaches only the model's products: the loss, weights and optimiser stay float32.
    `clip` bounds each entry, then the norm, of the gradient.
    """
    optimiser.zero_grad()
    total = torch.zeros((), device=batch.targets.device)
    # Each piece's backward pass follows its forward pass at once, while its fields are in cache.
    next_piece = autocast(total.device, bfloat16)(partial(next, model.pieces(batch.inputs), None))
    for samples, output in iter(next_piece, None):
        loss = task.loss(output.to(batch.targets.dtype), batch.targets[samples]).sum()
        (loss if summed else loss / len(batch)).backward()
        total += loss.detach()
    if clip:
        clip_entries(model.parameters(), clip)
        torch.nn.utils.clip_grad_norm_(model.parameters(), clip)
    optimiser.step()
    return total


@torch.no_grad()
def outputs_and_estimates(model: Operator, examples: Examples) -> tuple[Tensor, list[Tensor]]:
    """The outputs, and each piece's estimated errors if the model makes any."""
    outputs, estimates = torch.empty_like(examples.targets), []
    for start in range(0, len(examples), INFERENCE_BATCH):
        batch = slice(start, start + INFERENCE_BATCH)
        for samples, output, estimate in model.pieces_with_estimate(examples[batch].inputs):
            outputs[batch][samples] = output
            if estimate is not None:
                estimates.append(estimate)
    return outputs, estimates


def model_outputs(model: Operator, examples: Examples) -> Tensor:
    return outputs_and_estimates(model, examples)[0]


def mean_loss(model: Operator, task: Task, examples: Batches) -> Tensor:
    batches = examples.batches(torch.arange(len(examples)), INFERENCE_BATCH)
    return torch.cat([task.loss(model_outputs(model, b), b.targets) for b in batches]).mean()
