"""What the trainer, the evaluation and `predict` ask of a model."""

from collections.abc import Iterable, Iterator, Mapping

import torch
from torch import Tensor, nn


def as_channels(pressure: Tensor, *, real_part: bool) -> Tensor:
    """Complex (batch, sources, ...) as a model answers: each source's real, then imaginary part."""
    return pressure.real if real_part else torch.view_as_real(pressure).movedim(-1, 2).flatten(1, 2)


class Operator(nn.Module):
    """A module whose `forward` takes the task's inputs named in `inputs`, in that order."""

    inputs: tuple[str, ...]
    # Whether the trainer may run `forward` under autocast.
    takes_bfloat16 = True
    # Whether a step can be replayed as a CUDA graph: the host reads no value and makes no choice.
    capturable = True

    def prepare(self, blocks: Iterable[tuple[Mapping[str, Tensor], Tensor]]) -> None:
        """Look at the training set's (inputs, targets), a block at a time, before any step."""

    def piece_size(self, *inputs: Tensor) -> int:
        """How many samples to run at once. A model that mixes samples must take them all."""
        return len(inputs[0])

    def pieces(self, inputs: Mapping[str, Tensor]) -> Iterator[tuple[slice, Tensor]]:
        """Run a batch piece by piece, giving each piece's samples and its output."""
        taken = [inputs[name] for name in self.inputs]
        size = self.piece_size(*taken)
        for start in range(0, len(taken[0]), size):
            samples = slice(start, start + size)
            yield samples, self(*(tensor[samples] for tensor in taken))

    def pieces_with_estimate(
        self, inputs: Mapping[str, Tensor]
    ) -> Iterator[tuple[slice, Tensor, Tensor | None]]:
        """As `pieces`, with each sample's estimated relative L² error if the model has one."""
        for samples, output in self.pieces(inputs):
            yield samples, output, None
