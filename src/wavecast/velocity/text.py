"""Delimited text, a line a depth, as programs and spreadsheets save it."""

import csv
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wavecast.velocity.labels import is_even, opens_with_labels, without_labels
from wavecast.velocity.stored import Stored

# A spreadsheet's #N/A or #DIV/0! is a bad value, and hides nothing after it.
COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|(?<!\S)!|//).*")
MISSING = re.compile(r"|-+|n/?a|null|none|#.*", re.IGNORECASE)
# Marks between thousands, and the minus sign of typeset text.
CLEANING = str.maketrans({"\u00a0": "", "\u202f": "", "'": "", "’": "", "−": "-"})
# So many numbers of one width were written to that width, and did not come to it by chance.
EVENLY_WRITTEN = 100


def read_text(path: Path) -> Stored:
    text = path.read_text("utf-8-sig", errors="replace").replace("\x1a", "")  # DOS's end mark
    is_ended = text[-1:].isspace()
    lines = {
        number: kept
        for number, line in enumerate(text.split("\n"), 1)
        if (kept := _uncommented(line).strip()).strip(',;|"\t ')
    }
    del text
    if not lines:
        raise ValueError("it holds no numbers.")
    # The end of the table is the furthest from any title.
    separator = _separator(max(list(lines.values())[-2:], key=len))
    unended = None if is_ended else max(lines)
    assumed: list[str] = []
    titles: dict[int, list[str]] = {}
    rows: dict[int, NDArray[np.float64]] = {}
    for number, line in lines.items():
        fields = _fields(line, separator)
        if not rows and _is_title(fields):
            assumed.append(f"line {number} is a title")
            titles[number] = fields
        elif fields:
            if number == unended:
                _check_last_number([lines[n] for n in (*rows, number)], separator)
            rows[number] = _row(fields, number)
    if len(rows) < 2 and not is_ended:
        raise ValueError("it is truncated, or no table: it ends before a second line of numbers.")
    if has_corner := _opens_with_an_empty_corner(list(rows.values())[:3]):
        assumed.append(f"line {min(rows)} labels the columns")
        del rows[min(rows)]
    values = _table(rows)
    has_corner |= any(len(row) == values.shape[1] and _has_corner(row) for row in titles.values())
    for number, fields in titles.items():
        _check_order(fields, number, values.shape[1])
    if separator and lines[max(rows)].endswith(separator):
        assumed.append(f"a {separator!r} that ends a line is no empty column")
    values = without_labels(values, has_corner, assumed)
    if not is_ended and values[-1, -1] < values[-2:, -2:].ravel()[:-1].min() / 5:
        raise _cut_short(f"{values[-1, -1]:g}")
    if not is_ended:
        assumed.append("its last number is whole, though no line end follows it")
    return Stored(values, assumed)


def _uncommented(line: str) -> str:
    # Looking for the marks first spares nearly every line the slower search.
    return COMMENT.sub("", line) if any(mark in line for mark in "#%!/") else line


def _separator(line: str) -> str | None:
    """None stands for any white space. Beside another separator, a comma is part of a number."""
    if mark := next((mark for mark in ";|" if mark in line), None):
        return mark
    if "," not in line:
        return "\t" if "\t" in line and not re.search(r"\d +\d+[.e]", line) else None
    return None if re.search(r'[\d"][ \t]+[\d"]', line) else ","


def _fields(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return line.replace('"', " ").split()
    line = line.strip(f"{separator} ")
    if '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _number(field: str) -> float | None:
    """A lone comma is a decimal one. If it parts thousands, 1,500 m/s reads as 1.5 km/s."""
    field = field.translate(CLEANING).lower().replace("d", "e")  # Fortran's exponent
    field = re.sub(r"(?<=\d) (?=\d{3}\b)", "", field)
    if field.rfind(",") > field.rfind("."):
        field = field.replace(".", "").replace(",", ".")
    try:
        return float(field.replace(",", ""))
    except ValueError:
        return None


def _check_last_number(lines: list[str], separator: str | None) -> None:
    """Refuse one that stops short, like 1.5e+, or like 2.3 where all before are like 2.326."""
    tail = lines[-EVENLY_WRITTEN:]
    *others, last = (field.strip() for line in tail for field in _fields(line, separator))
    widths = {len(field) for field in others}
    is_narrow = len(others) >= EVENLY_WRITTEN and len(last) < min(widths) == max(widths)
    is_begun = _number(last) is None and any(_number(last + end) is not None for end in ("0", "00"))
    if is_narrow or is_begun:
        raise _cut_short(last)


def _cut_short(number: str) -> ValueError:
    return ValueError(
        f"it is truncated: it ends in the middle of a number, {number}. "
        "If that number is whole, add a line end after it."
    )


def _is_title(fields: list[str]) -> bool:
    """Mostly words, or a corner and the columns' positions. One bad value is a fault instead."""
    numbers = [number for field in fields if (number := _number(field)) is not None]
    words = [field for field in map(str.strip, fields) if _is_word(field)]
    return len(words) >= len(numbers) or _has_corner(fields)


def _has_corner(fields: list[str]) -> bool:
    """Like depth, 0, 10, 20."""
    return (
        bool(fields)
        and _is_word(fields[0])
        and is_even(np.array(list(map(_number, fields[1:])), float))
    )


def _check_order(title: list[str], line: int, columns: int) -> None:
    """Names such as x0, x10, x20 say which way the columns run. The first may head row labels."""
    names = [re.fullmatch(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*)", field.strip()) for field in title[1:]]
    found = [name for name in names if name]
    is_series = len(found) == len(names) > 1 and len({name.group(1, 3) for name in found}) == 1
    if len(title) == columns and is_series:
        # Unsigned too, since the dash of x-1, x-2 is no minus.
        places = np.array([float(name[2]) for name in found])
        if not any((np.diff(each) > 0).all() for each in (places, abs(places))):
            raise ValueError(
                f"line {line} names its columns {', '.join(title[:3])} …, which do not rise. "
                "Put the columns in order of x, or remove that line if they are."
            )


def _is_word(field: str) -> bool:
    return _number(field) is None and not field[:1].isdigit() and not MISSING.fullmatch(field)


def _row(fields: list[str], line: int) -> NDArray[np.float64]:
    try:
        return np.array(fields, float)
    except ValueError:
        numbers = [_number(field) for field in fields]
    if None in numbers:
        column = numbers.index(None)
        found = repr(fields[column][:40]) if fields[column].strip() else "empty"
        raise ValueError(
            f"line {line}, column {column + 1} is {found}, but must be a number. "
            "Correct it, or start the line with # to skip it."
        )
    return np.array(numbers)


def _opens_with_an_empty_corner(rows: list[NDArray[np.float64]]) -> bool:
    if len(rows) < 3 or not len(rows[0]) + 1 == len(rows[1]) == len(rows[2]):
        return False
    return opens_with_labels(np.array([rows[0], rows[1][1:], rows[2][1:]]))


def _table(rows: dict[int, NDArray[np.float64]]) -> NDArray[np.float64]:
    lengths = [len(row) for row in rows.values()]
    if len(rows) < 2 or max(lengths) < 2:
        raise ValueError(
            f"it holds {len(rows):,} line(s) of {max(lengths, default=0):,} number(s), but a model "
            "has a line for each depth and a column for each x, and at least two of each."
        )
    usual = sorted(lengths)[len(lengths) // 2]
    for line, row in rows.items():
        if len(row) != usual:
            is_cut = line == max(rows) and len(row) < usual
            raise ValueError(
                f"{'it is truncated: ' * is_cut}line {line} has {len(row):,} values, but the "
                f"others have {usual:,}.{' Correct it, or start it with #.' * (not is_cut)}"
            )
    values = np.array(list(rows.values()))
    if usual == 3 and _lists_points(values):
        raise ValueError(
            "it lists points, as two positions and a speed. Rearrange it to a line a depth."
        )
    return values


def _lists_points(values: NDArray[np.float64]) -> bool:
    first, second = (len(np.unique(column)) for column in values.T[:2])
    pairs = len(np.unique(values[:, :2], axis=0))
    return min(first, second) > 1 and first * second == pairs == len(values)
