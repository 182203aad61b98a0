"""Checks of plain arguments, whose errors name the value and what it must be."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any


def checked_whole(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value and (most is None or value <= most)):
        bounds = f"at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} is {value!r}, but must be a whole number, {bounds}.")
    return int(value)


def checked_choice(value: Any, name: str, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(known)}.")
    return value


def checked_pair(value: Any, name: str, meaning: str) -> tuple[Any, Any]:
    items = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(items, Sequence) or isinstance(items, str) or len(items) != 2:
        raise ValueError(f"{name} must be a pair ({meaning}), but is {value!r}.")
    return items[0], items[1]


def checked_shape(shape: Any) -> tuple[int, int]:
    nz, nx = (checked_whole(n, "each of shape", 2) for n in checked_pair(shape, "shape", "nz, nx"))
    return nz, nx


def choices(wrong: object, known: Collection[str]) -> str:
    """Advice on a name that is not among the known ones."""
    if near := get_close_matches(str(wrong), known, 1):
        return f"Did you mean {near[0]}?"
    return f"Choose from {', '.join(known)}." if known else "None is defined."
