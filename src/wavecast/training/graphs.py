"""A training step replayed as a CUDA graph: one launch in place of hundreds."""

from collections.abc import Callable

import torch
from torch import Tensor

from wavecast.training.examples import Examples
from wavecast.training.optimiser import Optimiser

# These create the optimiser's state and the libraries' workspaces, which a graph must find made.
WARM_UP_STEPS = 3


class GraphedStep:
    """Does what `step` does. Every call is one real step, so warming up changes no result.

    A replay draws its random numbers from the generator's present seed, as `step` would.
    """

    def __init__(
        self, step: Callable[[Examples], Tensor], optimiser: Optimiser, device: torch.device
    ):
        self.step, self.optimiser, self.device = step, optimiser, device
        self.stream = torch.cuda.Stream(device)
        self.batch: Examples | None = None  # where the graph reads its samples
        self.graph: torch.cuda.CUDAGraph | None = None
        self.captured_rates: list[float] = []
        self.steps_to_warm_up = WARM_UP_STEPS

    def __call__(self, batch: Examples) -> Tensor:
        if self.steps_to_warm_up:
            self.steps_to_warm_up -= 1
            return self._warm_up(batch)
        if self.batch is None or len(batch) > len(self.batch):
            self.batch, self.graph = batch.map(torch.empty_like), None
        if len(batch) < len(self.batch):  # An epoch's last batch.
            return self.step(batch)
        for fixed, new in zip(self.batch.tensors, batch.tensors, strict=True):
            fixed.copy_(new)
        # A graph holds the learning rate as a constant, and the schedule seldom changes it.
        rates = [group["lr"] for group in self.optimiser.param_groups]
        if self.graph is None or rates != self.captured_rates:
            self.graph, self.captured_rates = torch.cuda.CUDAGraph(), rates
            self._capture(self.graph, self.batch)
        self.graph.replay()
        return self.loss.clone()

    def _warm_up(self, batch: Examples) -> Tensor:
        main = torch.cuda.current_stream(self.device)
        self.stream.wait_stream(main)
        with torch.cuda.stream(self.stream):
            loss = self.step(batch)
        main.wait_stream(self.stream)
        return loss

    def _capture(self, graph: torch.cuda.CUDAGraph, batch: Examples) -> None:
        """Record a step without taking it."""
        self.optimiser.zero_grad()
        # Fused AdamW computes the same either way, but warns if this is set outside a capture.
        for group in self.optimiser.param_groups:
            group["capturable"] = True
        with torch.cuda.device(self.device), torch.cuda.graph(graph, stream=self.stream):
            self.loss = self.step(batch)
        for group in self.optimiser.param_groups:
            group["capturable"] = False
