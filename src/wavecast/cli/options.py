"""Options that several commands share. Nothing here imports NumPy, so help is quick."""

import math
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from wavecast.velocity.model import VelocityModel

type Ends = tuple[float, float | None]

# Of one range or one grid of positions. More is a slip, such as a step in km.
MOST_VALUES = 10**7
RANGES = "Positions are in m, in the model's own coordinates. A range FROM:TO:STEP includes TO."


class Range(NamedTuple):
    first: float
    step: float
    size: int


def numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not numbers with commas between them") from None


def ranges(text: str) -> list[Range]:
    """Like 5,7 or 3:15:2."""
    return [_range(part) for part in text.split(",")]


def positions(text: str) -> tuple[Range, Range]:
    """Like 610,10 or 0:1270:10,30."""
    if len(both := ranges(text)) != 2:
        raise ArgumentTypeError(f"{text!r} is not X,Z, such as 610,10 or 0:1270:10,30")
    x, z = both
    if x.size * z.size > MOST_VALUES:
        raise ArgumentTypeError(f"{text!r} is more than {MOST_VALUES:,} positions")
    return x, z


def window(text: str) -> tuple[Ends, Ends]:
    """Like 5000:6270,0:1270. An end that is left out is None, and a start 0."""
    axes = [part.split(":") for part in text.split(",")]
    if len(axes) > 2 or any(len(ends) != 2 for ends in axes):
        raise ArgumentTypeError(f"{text!r} is not X0:X1,Z0:Z1, such as 5000:6270,0:1270")
    x, z, *_ = (
        (_finite(start or "0"), _finite(end) if end else None) for start, end in [*axes, ("", "")]
    )
    return x, z


def _range(text: str) -> Range:
    parts = [_finite(part) for part in text.split(":")]
    if len(parts) == 1:
        return Range(parts[0], 0, 1)
    # This also stops MATLAB's order, from:step:to.
    if len(parts) != 3 or not 0 < parts[2] <= (parts[1] - parts[0]) * (1 + 1e-9):
        raise ArgumentTypeError(f"{text!r} is no rising range FROM:TO:STEP, such as 0:1270:10")
    first, last, step = parts
    if (steps := (last - first) / step) >= MOST_VALUES:
        raise ArgumentTypeError(f"{text!r} is more than {MOST_VALUES:,} values")
    return Range(first, step, math.floor(steps * (1 + 1e-9)) + 1)


def _finite(text: str) -> float:
    (value,) = numbers(text)
    if not math.isfinite(value):
        raise ArgumentTypeError(f"{text!r} is not a finite number")
    return value


def _spacing(text: str) -> Any:
    steps = numbers(text)
    return steps[0] if len(steps) == 1 else steps


def _shape(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+ *, *\d+", text):
        raise ArgumentTypeError(f"{text!r} is not NZ,NX, such as 351,1701")
    return tuple(map(int, text.split(",")))


# The options of `read_velocity`.
READING: dict[str, dict[str, Any]] = {
    "spacing": {"help": "in m (default: the file's)", "type": _spacing, "metavar": "DX[,DZ]"},
    "format": {
        "help": "segy, sep, rsf, npy, npz, mat, hdf5, netcdf, text or raw "
        "(default: by the first bytes)"
    },
    "units": {"help": "m/s, km/s, ft/s or kft/s (default: the file's, or by magnitude)"},
    "water_speed": {"help": "in m/s, to replace zeros", "type": float, "metavar": "SPEED"},
    "variable": {"help": "which array, in a file that holds several", "metavar": "NAME"},
    "transpose": {"help": "an array without labels is [x, z]", "action": "store_true"},
    "shape": {"help": "of raw binary, whatever its extension", "type": _shape, "metavar": "NZ,NX"},
    "fastest": {"help": "the axis along which raw, SEP or RSF values run", "choices": ("z", "x")},
    "dtype": {"help": "of raw, SEP or RSF values, such as '>f4' (for raw, default: '<f4')"},
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_reading(parser: ArgumentParser, title: str, *, without: str = "") -> None:
    group = parser.add_argument_group(title)
    for name, settings in READING.items():
        if name != without:
            group.add_argument(flag(name), default=SUPPRESS, **settings)


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the reading options that were given, and return them."""
    return {name: options.pop(name) for name in READING if name in options}


def read(path: str | Path, **reading: Any) -> "VelocityModel":
    from wavecast.velocity.reading import read_model

    return read_model(path, spell=flag, **reading)


def add_job(parser: ArgumentParser, *, trained: bool) -> None:
    """What solve and predict both take. A trained model brings its own defaults."""
    option, usual = parser.add_argument, " (default: the run's)" * trained
    option("model", help="a velocity file", type=Path, metavar="MODEL")
    option(
        "--frequency",
        "--frequencies",
        help=f"in Hz: 15, or 5,10,15, or 3:15:2{usual}",
        dest="frequencies",
        type=ranges,
        action="extend",
        required=not trained,
        metavar="HZ",
    )
    for name, text, needed in (
        (
            "source",
            f"610,10, or a line like 100:1200:50,10; repeat it for more{usual}",
            not trained,
        ),
        ("receiver", "written like --source (default: the model's nodes)", False),
    ):
        more = {"type": positions, "action": "append", "required": needed, "metavar": "X,Z"}
        option(f"--{name}", f"--{name}s", help=text, dest=f"{name}s", **more)  # type: ignore[arg-type]
    ends = "gives the run's own size" if trained else "is the model's"
    option(
        "--window",
        help=f"use only this part, with the free surface on its top; an end left out {ends}",
        type=window,
        metavar="X0:X1[,Z0:Z1]",
    )
    option("--out", help="write the pressure to a .npy file or a .zarr folder", type=Path)
    option("--plot", help="draw it in a .png or .pdf file", type=Path)


def in_command_terms(message: object) -> str:
    """A message of `solve` or `predict`, with their arguments as the commands spell them."""
    names = r"^(frequency|tolerance|boundary|method|order)(?= (is|must) )|\bmesh_size\b"
    text = re.sub(names, lambda name: flag(name[0]), str(message))
    text = re.sub(r"\b(method|boundary)='(\w+)'", r"--\1 \2", text)
    text = re.sub(r"^(source|receiver)s\[(\d+)\]", r"\1 \2", text)
    return text.replace("wavecast.solve", "wavecast solve")


@contextmanager
def command_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError, MemoryError) as error:
        raise ValueError(in_command_terms(error) or "The memory ran out.") from None
