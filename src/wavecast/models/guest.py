"""Any `torch.nn.Module`, named by import path, as an `Operator`."""

import inspect
import json
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from wavecast.models.guest_settings import OFFERED
from wavecast.models.operator import Operator

PREFIX = "network."
# Torch's name for what `get_extra_state` gives, and our mark on one that is stored as JSON.
EXTRA_STATE, AS_JSON = "_extra_state", ".json"


class Guest(Operator):
    """Checks the network's answers, and gives it a state that safetensors can hold."""

    def __init__(self, name: str, network: nn.Module, from_task: Mapping[str, Any]):
        super().__init__()
        self.name, self.network, self.inputs = name, network, (from_task["input"],)
        self.out_channels, self.output_shape = from_task["out_channels"], from_task["output_shape"]
        # Both can fail or change the result, so the network must ask for them.
        self.takes_bfloat16 = getattr(network, "takes_bfloat16", False)
        self.capturable = getattr(network, "capturable", False)

    def forward(self, given: Tensor) -> Tensor:
        answer = self.network(given.clone())  # It may work in place, and the samples are reused.
        wanted = (len(given), self.out_channels, *(self.output_shape or given.shape[2:]))
        if not isinstance(answer, Tensor):
            found = f"a {type(answer).__name__}"
        elif answer.shape != wanted or not answer.is_floating_point():
            found = f"{answer.dtype} of shape {tuple(answer.shape)}"
        else:
            return answer.to(given.dtype)
        raise ValueError(
            f"{self.name} answers an input of shape {tuple(given.shape)} with {found}, but must "
            f"answer with one real tensor of shape {wanted}: the batch, the channels, the grid."
        )

    def prepare(self, blocks: Iterable[tuple[Mapping[str, Tensor], Tensor]]) -> None:
        inputs, _ = next(iter(blocks))
        self.try_on(inputs[self.inputs[0]][:2])
        self.state_dict()  # If it cannot be stored, that shows before the training.
        for weight in self.parameters():
            # The fused optimiser reads a weight and its stored moments as plain, aligned rows.
            weight.data = weight.data.contiguous()
            if weight.is_complex() and weight.requires_grad:
                weight.register_hook(torch.resolve_conj)

    @torch.no_grad()
    def try_on(self, given: Tensor) -> None:
        """One pass that changes no statistics. It also makes the weights of lazy layers."""
        was_training = self.training
        try:
            self.eval()(given)
        except (RuntimeError, TypeError, IndexError, NotImplementedError) as error:
            raise ValueError(
                f"{self.name} fails on one float32 tensor of shape {tuple(given.shape)}: {error}"
            ) from error
        self.train(was_training)

    def state_dict(self) -> dict[str, Tensor]:  # type: ignore[override]
        """Copies, since a file may not hold tied weights twice.

        Torch reads back only tensors and extra state. Other entries, such as neuraloperator's
        `_metadata`, are left out.
        """
        state = {}
        for key, value in self.network.state_dict().items():
            if isinstance(value, Tensor):
                state[PREFIX + key] = value.detach().resolve_conj().clone()
            elif key.endswith(EXTRA_STATE):
                state[PREFIX + key + AS_JSON] = self._encoded(key, value)
        return state

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        """It copies, whatever `assign` says: assigning would untie tied weights."""
        state = {key.removeprefix(PREFIX): tensor for key, tensor in state_dict.items()}
        for key in [key for key in state if key.endswith(EXTRA_STATE + AS_JSON)]:
            state[key.removesuffix(AS_JSON)] = json.loads(bytes(state.pop(key).tolist()))
        return self.network.load_state_dict(state, strict)

    def _encoded(self, key: str, value: Any) -> Tensor:
        try:
            return torch.tensor(list(json.dumps(value).encode()), dtype=torch.uint8)
        except TypeError as error:
            raise ValueError(
                f"{key} of {self.name} cannot be stored without pickle ({error}). Let "
                "get_extra_state give one tensor, or only numbers, text, lists and dicts."
            ) from None


def guest(
    name: str, *, keywords: Mapping[str, Any], depth_keyword: str, from_task: Mapping[str, Any]
) -> Guest:
    """Import a class or function, and call it."""
    # `python -m` searches the working directory first, but a script or a command does not.
    if sys.path[:1] != [str(Path.cwd())]:
        sys.path.insert(0, str(Path.cwd()))
    try:
        build = pkgutil.resolve_name(name)
    except Exception as error:  # The module may raise anything.
        raise ValueError(f"Cannot import {name} in {Path.cwd()}: {error!r}") from error
    if not callable(build):
        raise ValueError(f"{name} is a {type(build).__name__}, but must be a class or a function.")
    # A class's own signature may be that of a `__new__` which takes anything.
    arguments = inspect.signature(build.__init__ if inspect.isclass(build) else build).parameters
    given = {key: from_task[key] for key in OFFERED if key in arguments} | deepcopy(dict(keywords))
    try:
        network = build(**given)
    except Exception as error:
        lacks_depth = depth_keyword in given and depth_keyword not in arguments
        advice = " If it calls its depth otherwise, name that argument in depth_keyword."
        raise ValueError(
            f"Cannot build {name} from {given}: {error!r}.{advice * lacks_depth}"
        ) from error
    if not isinstance(network, nn.Module):
        raise ValueError(f"{name} gives a {type(network).__name__}, not a torch.nn.Module.")
    return Guest(name, network, from_task)
