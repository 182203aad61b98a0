"""The CUDA step: imitated on the CPU, and real where there is a GPU."""

import copy
from contextlib import contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from wavecast.metrics import relative_error
from wavecast.models import MODELS, build_model
from wavecast.models.operator import Operator
from wavecast.training.examples import Examples
from wavecast.training.graphs import WARM_UP_STEPS, GraphedStep
from wavecast.training.steps import training_step

FOURIER_MODELS = [name for name in MODELS if MODELS[name].module == "fourier"]
TASK = SimpleNamespace(loss=relative_error)


class Recording(TorchDispatchMode):
    """Like a CUDA graph, it replays operations on the same memory and constants, with no Python."""

    def __init__(self):
        super().__init__()
        self.calls, self.replays = [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        if operation.namespace == "aten":
            self.calls.append((partial(operation, *args, **(kwargs or {})), result))
        return result

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        for call, result in self.calls:
            for fixed, new in zip(tree_leaves(result), tree_leaves(call()), strict=True):
                if fixed is not None and fixed.data_ptr() != new.data_ptr():
                    fixed.copy_(new)


class Dropping(Operator):
    inputs = ("x",)

    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        return x + self.linear(x) * (torch.rand(len(x), 1) > 0.3)


def imitate_cuda(monkeypatch, optimiser):
    graphs = []

    @contextmanager
    def capture(graph, stream):
        assert all(group["capturable"] for group in optimiser.param_groups)
        state = tree_leaves([list(optimiser.state), list(optimiser.state.values())])
        before = [tensor.clone() for tensor in state]
        with torch.random.fork_rng(devices=[]), graph:
            yield
        # A real capture runs nothing.
        for tensor, value in zip(state, before, strict=True):
            tensor.data.copy_(value)
        graphs.append(graph)

    stream = SimpleNamespace(wait_stream=lambda other: None)
    for name, imitation in {
        "CUDAGraph": Recording,
        "graph": capture,
        "Stream": lambda device: stream,
        "current_stream": lambda device: stream,
        "stream": nullcontext,
        "device": nullcontext,
    }.items():
        monkeypatch.setattr(torch.cuda, name, imitation)
    return graphs


@pytest.mark.parametrize(("first", "replays"), [(0, [5, 4]), (1, [1, 4, 4])])
def test_replayed_steps_are_the_eager_steps(monkeypatch, first, replays):
    """Three epochs of four batches and a short one. A resumed run may capture the short one."""
    torch.manual_seed(0)
    model = Dropping()
    twin = copy.deepcopy(model)
    optimisers = [torch.optim.AdamW(m.parameters(), fused=True) for m in (model, twin)]
    graphs = imitate_cuda(monkeypatch, optimisers[0])
    steps = [
        GraphedStep(partial(training_step, model, TASK, optimisers[0]), optimisers[0], "cpu"),
        partial(training_step, twin, TASK, optimisers[1]),
    ]
    losses = [], []
    for number in range(first, 15):
        size = 3 if number % 5 == 4 else 6
        batch = Examples({"x": torch.randn(size, 4)}, torch.randn(size, 4))
        for step, optimiser, seen in zip(steps, optimisers, losses, strict=True):
            optimiser.param_groups[0]["lr"] = 0.1 if number < 10 else 0.03
            torch.manual_seed(number)
            seen.append(step(batch))
    assert [graph.replays for graph in graphs] == replays
    torch.testing.assert_close(*losses, rtol=0, atol=0)
    torch.testing.assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("name", FOURIER_MODELS)
def test_a_warm_step_on_a_device_takes_nothing_from_the_host_and_gives_it_nothing(
    monkeypatch, name
):
    monkeypatch.setattr(
        "wavecast.training.steps.autocast", lambda *_: torch.autocast("cpu", enabled=False)
    )
    # Meta tensors have no values, so reading one raises, as does a shape that depends on one.
    model = build_model(name, width=4, modes=2, depth=2).to("meta")
    batch = Examples({"speed": torch.ones(3, 1, 8, 8)}, torch.ones(3, 2, 8, 8)).empty(3, "meta")
    step = partial(training_step, model, TASK, torch.optim.SGD(model.parameters()), batch)
    step()
    with Recording() as recording:
        step()
    values = tree_leaves([(call.args, result) for call, result in recording.calls])
    assert {value.device.type for value in values if torch.is_tensor(value)} == {"meta"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", FOURIER_MODELS)
def test_a_captured_step_descends_without_waiting_for_the_gpu(name):
    torch.manual_seed(0)
    model = build_model(name, width=8, modes=2, depth=2).cuda()
    optimiser = torch.optim.AdamW(model.parameters(), lr=0.01, fused=True)
    step = GraphedStep(
        partial(training_step, model, TASK, optimiser), optimiser, torch.device("cuda")
    )
    batch = Examples({"speed": torch.rand(3, 1, 8, 8)}, torch.ones(3, 2, 8, 8)).map(
        torch.Tensor.cuda
    )
    losses = [step(batch) for _ in range(WARM_UP_STEPS + 1)]
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses += [step(batch) for _ in range(30)]
        step(batch[:2])
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[-1] < losses[WARM_UP_STEPS]
