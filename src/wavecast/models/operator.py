"""What the trainer, the evaluation and `predict` ask of a model."""

from collections.abc import Iterator, Mapping

from torch import Tensor, nn


class Operator(nn.Module):
    """A module whose `forward` takes the task's inputs named in `inputs`, in that order."""

    inputs: tuple[str, ...]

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
