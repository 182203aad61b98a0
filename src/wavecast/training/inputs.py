"""From stored samples to a model's inputs: their shapes, and the forms of the wave speed."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast import grid

# On the networks' grid; as it is given; and the first of those, interpolated back.
SPEED_INPUTS = ("speed", "full_speed", "restored_speed")


def require_shapes(block: Mapping[str, NDArray[Any]], **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        if block[name].shape[1:] != shape:
            raise ValueError(
                f"Each sample of {name} has shape {block[name].shape[1:]}, but the task is "
                f"for {shape}. Use a data set with the shapes that the model is trained on."
            )


def speed_inputs(
    speed: Tensor,
    names: Collection[str],
    *,
    stored: tuple[int, int],
    reduced: tuple[int, int],
    reduction: str,
) -> dict[str, Tensor]:
    """The named `SPEED_INPUTS`, (sample, 1, z, x) in km/s, from speeds (sample, z, x) in m/s."""
    forms = {"full_speed": speed.float()}
    with torch.autocast(speed.device.type, enabled=False):
        if "speed" in names or "restored_speed" in names:
            along_z, along_x = (
                _input_matrix(*sizes, reduction).to(speed.device)
                for sizes in zip(speed.shape[1:], stored, reduced, strict=True)
            )
            forms["speed"] = along_z @ forms["full_speed"] @ along_x.T
        if "restored_speed" in names:
            back_z, back_x = (
                _restoring_matrix(*sizes, reduction).to(speed.device)
                for sizes in zip(stored, reduced, strict=True)
            )
            # Beside a sharp contrast, a spline could swing through zero.
            least = forms["speed"].amin((1, 2), True) / 2
            forms["restored_speed"] = (back_z @ forms["speed"] @ back_x.T).maximum(least)
    return {name: forms[name].unsqueeze(1) / 1000 for name in names}


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def _input_matrix(given: int, stored: int, reduced: int, reduction: str) -> Tensor:
    # Going through the stored grid shows the model a medium as it would have seen it in training.
    to_stored = grid.resampling_matrix(given, stored)
    return torch.from_numpy(grid.reduction_matrix(stored, reduced, reduction) @ to_stored).float()


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def _restoring_matrix(stored: int, reduced: int, reduction: str) -> Tensor:
    return torch.from_numpy(grid.restoring_matrix(stored, reduced, reduction)).float()
