"""The kinds of value that the config holds.

Text that reads as a number is one: YAML 1.1 takes `1e-3` for text, and Snakemake's `--config`
passes every nested value as text.
"""

import re
from collections import Counter
from contextlib import suppress
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, WrapValidator

# Names become folders and words of shell commands.
NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}"


def _safe_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError(
            "cannot name a folder. Use up to 64 letters, digits and _ . + -, "
            "starting with a letter or digit"
        )
    return name


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _without_repeats(items: list[Any]) -> list[Any]:
    if repeated := [item for item, count in Counter(items).items() if count > 1]:
        raise ValueError(f"holds {repeated[0]!r} twice. List each once")
    return items


def _numbers_from_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbers_from_text(item) for item in value]
    if isinstance(value, dict):
        return {key: _numbers_from_text(item) for key, item in value.items()}
    for number in (int, float) if isinstance(value, str) else ():
        with suppress(ValueError):
            return number(value)
    return value


def _two(meaning: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise ValueError(f"must be a pair, [{meaning}]")
        return value

    return BeforeValidator(check)


def one_message(requirement: str) -> WrapValidator:
    """For a value with several forms, of which pydantic would report each."""

    def checked(value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValueError:
            raise ValueError(requirement) from None

    return WrapValidator(checked)


Name = Annotated[
    str, AfterValidator(_safe_name), WithJsonSchema({"type": "string", "pattern": f"^{NAME}$"})
]
Number = BeforeValidator(_not_boolean)
Distinct = AfterValidator(_without_repeats)
Some = Field(min_length=1)
Text = Annotated[str, Some]
Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
Real = Annotated[float, Number]
NotNegative = Annotated[float, Field(ge=0), Number]
Positive = Annotated[float, Field(gt=0), Number]
Fraction = Annotated[float, Field(gt=0, lt=1), Number]
Share = Annotated[float, Field(gt=0, le=1), Number]
Count = Annotated[int, Field(ge=1), Number]
Whole = Annotated[int, Field(ge=0), Number]
TimedTolerance = Annotated[float, Field(ge=1e-6, le=0.1), Number]
Nodes = Annotated[int, Field(ge=2), Number]
Grid = Annotated[tuple[Nodes, Nodes], _two("nz, nx")]
Sides = Annotated[tuple[Positive, Positive], _two("x, z")]
Point = Annotated[tuple[Real, Real], _two("x, z")]
Span = Annotated[tuple[NotNegative, NotNegative], _two("from, to")]
Interval = Annotated[tuple[Positive, Positive], _two("lowest, highest")]
Complex = Annotated[tuple[Real, Real], _two("real part, imaginary part")]
Setting = Annotated[Any, BeforeValidator(_numbers_from_text)]
