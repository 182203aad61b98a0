"""Stored samples as a task's inputs and targets, read a block at a time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from wavecast.training.tasks import Task

# Arrays by name, each sliceable by sample: a dict of NumPy or zarr arrays, or an xarray Dataset.
type Samples = Mapping[Any, Any]

# A block holds at most this many samples, and fewer if they are large.
BLOCK_SAMPLES = 256
BLOCK_BYTES = 2**26


class Batches(Protocol):
    """Examples in memory or on disk."""

    def __len__(self) -> int: ...

    def batches(self, order: Tensor, size: int) -> Iterator["Examples"]:
        """The samples in that order, `size` at a time, on the device."""


@dataclass(frozen=True)
class Examples:
    inputs: dict[str, Tensor]
    targets: Tensor

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, samples: slice | Tensor) -> "Examples":
        return self.map(lambda tensor: tensor[samples])

    @property
    def tensors(self) -> list[Tensor]:
        return [*self.inputs.values(), self.targets]

    def map(self, change: Callable[[Tensor], Tensor]) -> "Examples":
        inputs = {name: change(tensor) for name, tensor in self.inputs.items()}
        return Examples(inputs, change(self.targets))

    def empty(self, count: int, device: torch.device | None = None) -> "Examples":
        """Room for `count` samples like these."""
        return self.map(lambda tensor: tensor.new_empty(count, *tensor.shape[1:], device=device))

    def batches(self, order: Tensor, size: int) -> Iterator["Examples"]:
        return (self[samples] for samples in order.to(self.targets.device).split(size))


def sample_count(task: Task, data: Samples, most: int | None = None) -> int:
    if missing := [name for name in task.variables if name not in data]:
        raise ValueError(f"The data set lacks {', '.join(missing)}. It holds {list(data)}.")
    counts = {name: data[name].shape[0] for name in task.variables}
    if not 0 < min(counts.values()) == max(counts.values()):
        raise ValueError(f"Every array needs the same number of samples, above 0, not {counts}.")
    return min(*counts.values(), most or max(counts.values()))


def read_blocks(
    task: Task,
    data: Samples,
    device: torch.device,
    most: int | None = None,
    names: Sequence[str] | None = None,
) -> Iterator[tuple[slice, Examples]]:
    """Each block's samples and examples, in order, with the named inputs or else all."""
    count = sample_count(task, data, most)
    arrays = [data[name] for name in task.variables]
    sample_bytes = sum(math.prod(array.shape[1:]) * array.dtype.itemsize for array in arrays)
    size = min(BLOCK_SAMPLES, 1 + BLOCK_BYTES // (sample_bytes or 1))
    for start in range(0, count, size):
        samples = slice(start, min(start + size, count))
        block = {name: np.ascontiguousarray(data[name][samples]) for name in task.variables}
        for name, array in block.items():
            finite = np.isfinite(array).reshape(len(array), -1).all(axis=1)
            if not finite.all():
                raise ValueError(
                    f"Sample {start + finite.argmin()} of {name} is not finite. "
                    "Make the data set again."
                )
        examples = Examples(*task.examples(block, names))
        yield samples, examples.map(lambda tensor: tensor.to(device))


def read_for(names: Sequence[str], task: Task, data: Samples, count: int) -> Iterator[Examples]:
    """The first samples, block by block on the CPU, with only the named inputs."""
    return (block for _, block in read_blocks(task, data, torch.device("cpu"), count, names))


def read_all(
    task: Task, data: Samples, names: Sequence[str], device: torch.device, most: int | None = None
) -> Examples:
    """The targets and the named inputs on the device, with no second copy on the way."""
    count, start = sample_count(task, data, most), 0
    for block in read_for(names, task, data, count):
        if start == 0:
            whole = block.empty(count, device)
        for tensor, part in zip(whole.tensors, block.tensors, strict=True):
            tensor[start : start + len(block)] = part
        start += len(block)
    return whole
