"""Checks of plain arguments, whose errors name the value and what it must be."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral
from typing import Any


def checked_whole(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= value and (most is None or value <= most)):
        bounds = f"at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} is {value!r}, but must be a whole number, {bounds}.")
    return int(value)


def choices(wrong: object, known: Collection[str]) -> str:
    """Advice on a name that is not among the known ones."""
    if near := get_close_matches(str(wrong), known, 1):
        return f"Did you mean {near[0]}?"
    return f"Choose from {', '.join(known)}." if known else "None is defined."
