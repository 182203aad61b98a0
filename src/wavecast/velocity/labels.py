"""Telling a table's row or column of positions from its speeds."""

import numpy as np
from numpy.typing import NDArray

type Table = NDArray[np.float64]

# Fewer values may be evenly spaced by chance.
CONVINCING = 5
# Neighbouring lines of speeds that differ by less than this share are alike.
ALIKE = 0.02


def without_labels(values: Table, has_corner: bool, assumed: list[str]) -> Table:
    """`has_corner` says that a heading has marked the first column as labels."""
    if _counts(values):
        assumed.append(f"the first row labels the columns ({_opening(values[0])})")
        values = values[1:]
    column = values[:, 0]
    if has_corner and not (column[1] > column[0] and (len(column) < 3 or is_even(column))):
        raise ValueError(
            f"its first column labels the rows ({_opening(column)}), but does not rise in even "
            "steps. Put the rows on a regular grid, the top first."
        )
    if has_corner or _counts(values.T):
        assumed.append(f"the first column labels the rows ({_opening(column)})")
        values = values[:, 1:]
    # Leaving out the corner, which may belong to either.
    for name, lines in (("row", values[:, 1:]), ("column", values[1:].T)):
        if lines.shape[1] >= CONVINCING and _stands_apart(lines):
            raise ValueError(
                f"its first {name} ({_opening(lines[0])}) runs in even steps, unlike the next, so "
                "it looks like positions. Remove it. If it does hold speeds, save a .npy file."
            )
    return values


def opens_with_labels(lines: Table) -> bool:
    return _counts(lines) or _stands_apart(lines)


def is_even(values: Table) -> bool:
    """Whether they rise or fall in equal steps, as far as rounding allows."""
    if len(values) < 3:
        return False
    line, step = np.linspace(values[0], values[-1], len(values), retstep=True)
    slack = 0.1 if len(values) >= CONVINCING else 1e-3
    return bool(abs(values - line).max() < slack * abs(step))


def _counts(lines: Table) -> bool:
    """Whether the first is like 0, 10, 20 or 1, 2, 3, which no speeds beside it share."""
    if len(lines) < 2 or not is_even(edge := lines[0]) or abs(edge[0]) > edge[1] - edge[0]:
        return False
    return not np.allclose(np.diff(edge), np.diff(lines[1]))


def _stands_apart(lines: Table) -> bool:
    """Whether the first is even, and neither resembles the next nor continues their trend."""
    if len(lines) < 3 or not is_even(lines[0]):
        return False
    jump, bend = (abs(np.diff(lines[:3], order, axis=0)[0]).mean() for order in (1, 2))
    return bool(jump > ALIKE * abs(lines[1]).mean() and bend > jump / 2)


def _opening(values: Table) -> str:
    return ", ".join(f"{value:g}" for value in values[:3]) + " …"
