"""Examples that do not fit on the device, read from disk a batch at a time.

Stored samples come in chunks of many, so shuffled reads of them would be slow. The examples are
written once to scratch files instead, a row a sample, and any order then costs the same. What
fits in the host's memory stays in the system's file cache.
"""

import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import torch
from torch import Tensor

from wavecast.machine import available_bytes
from wavecast.training.examples import Examples

PREFETCHED_BATCHES = 2
# The rest of the free memory is left to the model's steps.
RESIDENT_SHARE = 0.5


def fits(needed: int, device: torch.device) -> bool:
    """Whether examples of so many bytes should be held on the device."""
    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else available_bytes()
    return needed <= RESIDENT_SHARE * free


def require_disk(needed: int, folder: Path) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise ValueError(
            f"Streaming the samples needs {needed / 1e9:,.1f} GB in {folder}, which has "
            f"{free / 1e9:,.1f} GB free. Make room there, or set max_training_samples."
        )


class StreamedExamples:
    """Gives the batches that `Examples` would. Its files in `folder` go when `scope` closes."""

    def __init__(
        self, blocks: Iterable[Examples], device: torch.device, folder: Path, scope: ExitStack
    ):
        self.device, self.count = device, 0
        for block in blocks:
            if not self.count:
                self.sample = block[:1].map(torch.clone)
                # They have no name, so even a killed run leaves none behind.
                self.files = [
                    scope.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
                    for _ in block.tensors
                ]
            for file, tensor in zip(self.files, block.tensors, strict=True):
                file.write(tensor.contiguous().numpy().data)
            self.count += len(block)
        self.reader = scope.enter_context(ThreadPoolExecutor(1))

    def __len__(self) -> int:
        return self.count

    def batches(self, order: Tensor, size: int) -> Iterator[Examples]:
        ahead: deque[Future[Examples]] = deque()
        for samples in order.split(size):
            ahead.append(self.reader.submit(self._read, samples.tolist()))
            if len(ahead) > PREFETCHED_BATCHES:
                yield ahead.popleft().result().map(self._to_device)
        while ahead:
            yield ahead.popleft().result().map(self._to_device)

    def _read(self, samples: list[int]) -> Examples:
        batch = self.sample.empty(len(samples))
        for file, tensor in zip(self.files, batch.tensors, strict=True):
            for row, sample in zip(tensor.view(len(samples), -1).numpy(), samples, strict=True):
                file.seek(sample * row.nbytes)
                file.readinto(row.data)
        return batch

    def _to_device(self, tensor: Tensor) -> Tensor:
        # Only a copy from pinned memory spares the host a wait. Pinning happens here, and not in
        # the reader, because no other thread may call CUDA while a graph is being captured.
        source = tensor.pin_memory() if self.device.type == "cuda" else tensor
        return source.to(self.device, non_blocking=True)
