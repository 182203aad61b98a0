"""`solve` as a torch function. Only a caller who passes a tensor imports this."""

from collections.abc import Callable
from itertools import count
from typing import Any
from weakref import finalize

import numpy as np
import torch
from numpy.typing import NDArray
from torch.autograd.function import once_differentiable

from wavecast.solvers.adjoint import speed_gradient
from wavecast.solvers.sweeps import Pressures, Sweep

type ForEach = Callable[[Callable[[int], Any]], list[Any]]  # medium of the batch

# Torch can save only tensors for a gradient, so it saves a key to these. When it lets go of the
# key the factors are freed, even if the caller keeps the loss.
_SWEEPS: dict[int, list[Sweep]] = {}
_KEYS = count()


def values_of(speed: Any) -> NDArray[Any]:
    # NumPy has no bfloat16.
    return (speed.float() if speed.dtype == torch.bfloat16 else speed).numpy(force=True)


def wants_gradient(speed: Any) -> bool:
    return speed.requires_grad and torch.is_grad_enabled()


def attached(pressures: Pressures, speed: Any, sweeps: list[Sweep], for_each: ForEach) -> Any:
    """The pressures that these sweeps gave, as a function of the speed."""
    return _Solve.apply(speed, pressures, sweeps, for_each)


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, speed: torch.Tensor, pressures: Pressures, sweeps: list[Sweep], each: ForEach
    ) -> torch.Tensor:
        key = np.array(next(_KEYS))
        _SWEEPS[int(key)] = sweeps
        finalize(key, _SWEEPS.pop, int(key))
        context.save_for_backward(speed, torch.from_numpy(key))
        context.for_each = each
        return torch.from_numpy(pressures).to(speed.device)

    @staticmethod
    @once_differentiable
    def backward(context: Any, sensitivity: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        speed, key = context.saved_tensors
        sweeps = _SWEEPS[int(key)]
        speeds = values_of(speed).reshape(-1, *speed.shape[-2:])
        strengths = sensitivity.numpy(force=True).conj()[None if speed.ndim == 2 else ...]
        gradients = context.for_each(
            lambda index: speed_gradient(sweeps[index], speeds[index], strengths[index])
        )
        return (
            torch.from_numpy(np.array(gradients)).reshape(speed.shape).to(speed),
            None,
            None,
            None,
        )
