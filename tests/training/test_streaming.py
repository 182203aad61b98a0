import weakref
from contextlib import ExitStack

import numpy as np
import pytest
import torch

from wavecast.training import examples
from wavecast.training.examples import Examples, read_blocks
from wavecast.training.streaming import PREFETCHED_BATCHES, StreamedExamples

CPU = torch.device("cpu")


@pytest.mark.parametrize("seed", range(8))
def test_streamed_batches_are_the_samples_in_the_order_asked_for(tmp_path, seed):
    torch.manual_seed(seed)
    count, block, size = torch.randint(1, 40, (3,)).tolist()
    inputs = {"scalar": torch.arange(count), "field": torch.randn(3, count, 5).movedim(1, 0)}
    whole = Examples(inputs, torch.randn(count, 2, dtype=torch.complex64))
    blocks = (whole[start : start + block] for start in range(0, count, block))
    with ExitStack() as scope:
        streamed = StreamedExamples(blocks, CPU, tmp_path, scope)
        next(streamed.batches(torch.arange(count), 1))  # An abandoned pass must disturb no other.
        order = torch.randperm(len(streamed))
        for batch, samples in zip(streamed.batches(order, size), order.split(size), strict=True):
            torch.testing.assert_close(vars(batch), vars(whole[samples]), rtol=0, atol=0)


def test_only_a_few_blocks_or_batches_are_ever_in_memory(tmp_path, monkeypatch):
    alive, counts = weakref.WeakSet(), []

    def watched(batch):
        alive.add(batch.targets.untyped_storage())
        counts.append(len(alive))
        return batch

    read = StreamedExamples._read
    monkeypatch.setattr(StreamedExamples, "_read", lambda *given: watched(read(*given)))
    blocks = (watched(Examples({}, torch.zeros(4, 3))) for _ in range(20))
    with ExitStack() as scope:
        streamed = StreamedExamples(blocks, CPU, tmp_path, scope)
        for _ in streamed.batches(torch.arange(80), 2):
            streamed.reader.submit(int).result()  # Let the reader get as far ahead as it may.
    assert PREFETCHED_BATCHES < max(counts) <= PREFETCHED_BATCHES + 2


def test_large_samples_are_read_in_smaller_blocks(monkeypatch):
    class Copy:
        variables = ("field",)

        def examples(self, block, names):
            return {}, torch.from_numpy(block["field"])

    monkeypatch.setattr(examples, "BLOCK_BYTES", 2000)
    blocks = read_blocks(Copy(), {"field": np.zeros((8, 100))}, CPU)
    assert [len(block) for _, block in blocks] == [3, 3, 2]
