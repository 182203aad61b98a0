"""The library's own checks, as faults of the config."""

from collections.abc import Callable, Iterator
from typing import Any


def refusal(prefix: str, check: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Iterator[str]:
    """What the library's own check says, if it objects."""
    try:
        check(*args, **kwargs)
    except ValueError as error:
        yield f"{prefix}{error}"
