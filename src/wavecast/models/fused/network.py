"""A whole model as one differentiable function. A thread takes its samples through every step."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

from wavecast.models.fused.buffers import Buffers
from wavecast.models.fused.layout import blocked, unblocked
from wavecast.models.fused.products import Floats
from wavecast.models.fused.steps import Setting, Weights
from wavecast.models.fused.translation import Link, Unfusable, links
from wavecast.models.fused.vectors import HAS_PAIRS

_MEMORY: WeakKeyDictionary[nn.Module, tuple[tuple[int, ...], Buffers]] = WeakKeyDictionary()


class Call(NamedTuple):
    links: list[Link]
    setting: Setting
    unfused: Callable[[Tensor], Tensor]  # the same function in torch, for second derivatives
    keep: bool  # a backward pass may follow


def run(
    lift: nn.Module,
    rest: Sequence[nn.Module],
    features: Tensor,
    grid: tuple[int, ...],
    unfused: Callable[[Tensor], Tensor],
) -> Tensor:
    """Lift (batch, channels, [nz,] nx), pad it with zeros to `grid`, run the `rest`, and crop.

    Raises:
        Unfusable: If the kernels cannot do what `unfused` would.
    """
    if _is_transformed() or not _is_plain(features):
        raise Unfusable
    steps = links(lift, rest, tuple(features.shape[2:]), features.shape[1])
    weights = [tensor for link in steps for tensor in link.weights.values()]
    if not all(map(_is_plain, weights)):
        raise Unfusable
    # Memory is kept for the latest grid alone, and goes with the model.
    if _MEMORY.get(lift, (None, None))[0] != grid:
        _MEMORY[lift] = grid, Buffers()
    reduced = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
    setting = Setting(grid, reduced and HAS_PAIRS, _MEMORY[lift][1])
    keep = torch.is_grad_enabled() and any(t.requires_grad for t in (features, *weights))
    return _Network.apply(Call(steps, setting, unfused, keep), features, *weights)


def _is_plain(tensor: Tensor) -> bool:
    return (
        type(tensor) in (Tensor, nn.Parameter) and tensor.is_cpu and tensor.dtype == torch.float32
    )


def _is_transformed() -> bool:
    """Whether torch must see each operation: to compile, trace, map or differentiate forwards."""
    return (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
    )


class _Network(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: Call, features: Tensor, *flat: Tensor) -> Tensor:
        batch, _, *shape = features.shape
        weights, values = _by_step(call, flat), features.numpy(force=True)
        ctx.call, ctx.random_state = call, torch.get_rng_state()
        ctx.gates = [_gates(link, batch) for link in call.links]
        threads = min(torch.get_num_threads(), batch)
        ctx.shares = [
            slice(batch * i // threads, batch * (i + 1) // threads) for i in range(threads)
        ]

        def work(share: slice) -> tuple[Floats, list[list[Floats]]]:
            field, kept = _blocked(values[share], call.setting), []
            for link, own, gates in zip(call.links, weights, ctx.gates, strict=True):
                field, needed = link.step.forward(own, field, gates[share], call.setting, call.keep)
                kept.append(needed if call.keep else [])
            return unblocked(field, shape), kept

        outputs, kept = zip(*_in_parallel(work, ctx.shares), strict=True)
        ctx.counts = [len(arrays) for arrays in kept[0]]
        arrays = (array for share in kept for step in share for array in step)
        ctx.save_for_backward(features, *flat, *map(torch.from_numpy, arrays))
        return torch.from_numpy(np.concatenate(outputs))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        call, needs, saved = ctx.call, ctx.needs_input_grad[1:], ctx.saved_tensors
        if torch.is_grad_enabled():
            return None, *_differentiable_gradients(ctx, saved[: len(needs)], gradient)
        weights, values = _by_step(call, saved[1 : len(needs)]), gradient.numpy(force=True)
        arrays = (tensor.numpy() for tensor in saved[len(needs) :])
        kept = [[list(islice(arrays, count)) for count in ctx.counts] for _ in ctx.shares]

        def work(job: tuple[slice, list[list[Floats]]]) -> list[Floats]:
            share, needed = job
            field = _blocked(values[share], call.setting)
            found: list[Floats] = []
            for index, link in reversed(list(enumerate(call.links))):
                arguments = weights[index], needed[index], field, ctx.gates[index][share]
                field, own = link.step.backward(*arguments, call.setting, any(needs[1:]))
                found[:0] = [own[name] for name in link.weights]
            return [unblocked(field, values.shape[2:]), *found]

        in_input, *in_weights = zip(
            *_in_parallel(work, list(zip(ctx.shares, kept, strict=True))), strict=True
        )
        totals = [
            _total(parts) if needed else None
            for parts, needed in zip(in_weights, needs[1:], strict=True)
        ]
        return None, torch.from_numpy(np.concatenate(in_input)) if needs[0] else None, *totals


def _differentiable_gradients(ctx: Any, inputs: Sequence[Tensor], gradient: Tensor) -> list[Any]:
    needs = ctx.needs_input_grad[1:]
    with torch.random.fork_rng(devices=[]):
        torch.set_rng_state(ctx.random_state)  # so that the same branches are dropped
        output = ctx.call.unfused(inputs[0])
    wanted = [tensor for tensor, needed in zip(inputs, needs, strict=True) if needed]
    found = iter(torch.autograd.grad(output, wanted, gradient, create_graph=True))
    return [next(found) if needed else None for needed in needs]


def _in_parallel[Job, Result](work: Callable[[Job], Result], jobs: list[Job]) -> Iterable[Result]:
    with ThreadPoolExecutor(len(jobs)) as pool:
        others = [pool.submit(work, job) for job in jobs[1:]]
        return [work(jobs[0]), *(other.result() for other in others)]


def _by_step(call: Call, flat: Sequence[Tensor]) -> list[Weights]:
    arrays = (np.ascontiguousarray(tensor.numpy(force=True)) for tensor in flat)
    return [{name: next(arrays) for name in link.weights} for link in call.links]


def _gates(link: Link, batch: int) -> Floats:
    gates = link.residual.gates(batch, torch.device("cpu")) if link.residual else None
    return np.ones(batch, np.float32) if gates is None else gates.numpy()


def _total(parts: Sequence[Floats]) -> Tensor:
    total = torch.from_numpy(parts[0])
    for part in parts[1:]:
        total += torch.from_numpy(part)
    return total


def _blocked(values: Floats, setting: Setting) -> Floats:
    ordered = blocked(values, setting.grid)
    field = setting.buffers.empty(*ordered.shape)
    field[:] = ordered
    return field
