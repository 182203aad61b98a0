"""Stored samples as a task's inputs and targets, read a block at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wavecast.training.tasks import Task

# Arrays by name, each sliceable by sample: a dict of NumPy or zarr arrays, or an xarray Dataset.
type Samples = Mapping[Any, Any]

BLOCK_SAMPLES = 256


@dataclass(frozen=True)
class Examples:
    inputs: dict[str, Tensor]
    targets: Tensor

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, samples: slice | Tensor) -> "Examples":
        inputs = {name: tensor[samples] for name, tensor in self.inputs.items()}
        return Examples(inputs, self.targets[samples])


def sample_count(task: Task, data: Samples, most: int | None = None) -> int:
    if missing := [name for name in task.variables if name not in data]:
        raise ValueError(f"The data set lacks {', '.join(missing)}. It holds {list(data)}.")
    counts = {name: data[name].shape[0] for name in task.variables}
    if not 0 < min(counts.values()) == max(counts.values()):
        raise ValueError(f"Every array needs the same number of samples, above 0, not {counts}.")
    return min(*counts.values(), most or max(counts.values()))


def read_blocks(
    task: Task, data: Samples, device: torch.device, most: int | None = None
) -> Iterator[tuple[slice, Examples]]:
    """Each block's samples and examples, in order."""
    count = sample_count(task, data, most)
    for start in range(0, count, BLOCK_SAMPLES):
        samples = slice(start, min(start + BLOCK_SAMPLES, count))
        block = {name: np.ascontiguousarray(data[name][samples]) for name in task.variables}
        for name, array in block.items():
            finite = np.isfinite(array).reshape(len(array), -1).all(axis=1)
            if not finite.all():
                raise ValueError(
                    f"Sample {start + finite.argmin()} of {name} is not finite. "
                    "Make the data set again."
                )
        inputs, targets = task.examples(block)
        inputs = {name: tensor.to(device) for name, tensor in inputs.items()}
        yield samples, Examples(inputs, targets.to(device))


def read_all(
    task: Task, data: Samples, names: tuple[str, ...], device: torch.device, count: int
) -> Examples:
    """The targets and the named inputs of the first samples, with no second copy on the way."""
    whole: list[Tensor] = []
    for samples, block in read_blocks(task, data, device, count):
        parts = [block.targets, *(block.inputs[name] for name in names)]
        whole = whole or [part.new_empty(count, *part.shape[1:]) for part in parts]
        for tensor, part in zip(whole, parts, strict=True):
            tensor[samples] = part
    return Examples(dict(zip(names, whole[1:], strict=True)), whole[0])
