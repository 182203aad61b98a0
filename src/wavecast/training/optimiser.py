"""Torch's fused AdamW, through its functional form.

Every `torch.optim.Optimizer` imports torch's compiler, which takes as long as importing torch.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.optim.adamw import adamw


def real_view(weight: Tensor) -> Tensor:
    """The same memory, with a complex number as its two parts."""
    return torch.view_as_real(weight.detach()) if weight.is_complex() else weight.detach()


def clip_entries(weights: Iterable[Tensor], bound: float) -> None:
    """As `clip_grad_value_`, which refuses complex gradients."""
    if gradients := [real_view(weight.grad) for weight in weights if weight.grad is not None]:
        torch._foreach_clamp_min_(gradients, -bound)
        torch._foreach_clamp_max_(gradients, bound)


class Optimiser(Protocol):
    """What a training step uses of `torch.optim.Optimizer`."""

    param_groups: list[dict[str, Any]]

    def zero_grad(self) -> None: ...

    def step(self) -> Any: ...


class AdamW:
    """Takes the steps of `torch.optim.AdamW(..., fused=True)`, bit for bit.

    That refuses complex weights. Here, as in its other forms, each is two real ones.
    """

    def __init__(self, weights: Iterable[Tensor], weight_decay: float):
        self.weights = list(weights)
        self.param_groups: list[dict[str, Any]] = [
            {"lr": 1e-3, "weight_decay": weight_decay, "capturable": False}
        ]
        # By the weight's place, from its first gradient on, as in torch's `state_dict`.
        self.state: dict[int, dict[str, Tensor]] = {}

    def load_state(self, state: Mapping[int, Mapping[str, Tensor]]) -> None:
        self.state = {
            index: {name: tensor.to(self.weights[index].device) for name, tensor in own.items()}
            for index, own in state.items()
        }

    def zero_grad(self) -> None:
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        gradients = {i: real_view(w.grad) for i, w in enumerate(self.weights) if w.grad is not None}
        for index in gradients.keys() - self.state.keys():
            weight = real_view(self.weights[index])
            self.state[index] = {
                "step": weight.new_zeros((), dtype=torch.float32),
                "exp_avg": torch.zeros_like(weight),
                "exp_avg_sq": torch.zeros_like(weight),
            }
        means, squares, steps = (
            [self.state[index][name] for index in gradients]
            for name in ("exp_avg", "exp_avg_sq", "step")
        )
        adamw(
            [real_view(self.weights[index]) for index in gradients],
            list(gradients.values()),
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            maximize=False,
            **self.param_groups[0],
        )
