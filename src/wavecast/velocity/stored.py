"""What the reader of each format hands back."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass
class Stored:
    """A file's values as [z, x], in the file's own units, and what it says about them."""

    values: NDArray[Any]
    assumed: list[str] = field(default_factory=list)
    units: str | None = None
    spacing: tuple[float, float] | None = None  # (dx, dz) in m
    why_no_spacing: str = "it does not state its spacing"
    is_labelled: bool = False  # whether the file itself says which axis is which


def check_two_axes(shape: tuple[int, ...]) -> None:
    if sum(size > 1 for size in shape) != 2 or 0 in shape:
        raise ValueError(f"its array has shape {shape}, but a model has two axes longer than 1.")


class UnknownSpacingError(ValueError):
    """Something that giving `spacing` settles."""
