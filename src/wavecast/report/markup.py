"""A table of text as Markdown and as LaTeX. Every cell is escaped, so names stay text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched, groupby, islice

from wavecast.report.latex_text import latex_text

# Of values across a LaTeX table. The paper's five models have so many, and just fit a page.
MOST_COLUMNS = 9
# What else a page holds: a table's characters across and its lines down, and a caption's characters
# in the room of one such line.
MOST_CHARACTERS, MOST_LINES, CAPTION_CHARACTERS = 110, 44, 65
LONGEST_CELL = 40  # characters; a longer one wraps
HEADING_LINES = 3
BEST = "* "  # starts a cell that is the best of its kind


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows. Each group of further columns shares a heading."""

    caption: str
    note: str
    corner: str
    groups: list[tuple[str, list[str]]]
    rows: list[list[str]]
    summary_rows: list[list[str]]


def to_markdown(table: TextTable) -> str:
    headings = [
        f"{group}, {column}" if len(columns) > 1 else group
        for group, columns in table.groups
        for column in columns
    ]
    header, *body = (
        "| " + " | ".join(map(markdown_text, cells)) + " |"
        for cells in [[table.corner, *headings], *table.rows, *table.summary_rows]
    )
    grid = "\n".join([header, "|:--|" + "--:|" * len(headings), *body])
    note = [f"**{markdown_text(table.note)}**"] if table.note else []
    return "\n\n".join([markdown_text(table.caption), *note, grid]) + "\n"


def from_markdown(text: str) -> TextTable:
    """Read what `to_markdown` wrote. Summary rows come back as rows, and lone columns unnamed."""

    def plain(escaped: str) -> str:
        return re.sub(r"\\(.)", r"\1", escaped)

    def group_and_column(heading: str) -> tuple[str, str]:
        match = re.fullmatch(r"(.*), ((?:[^,()]|\([^()]*\))*)", heading)
        return (match[1], match[2]) if match else (heading, "")

    caption, *note, grid = text.removesuffix("\n").split("\n\n")
    (corner, *headings), _, *rows = (
        [plain(cell) for cell in line[2:-2].split(" | ")] for line in grid.split("\n")
    )
    groups = []
    for group, alike in groupby(headings, lambda heading: group_and_column(heading)[0]):
        whole = list(alike)
        columns = [group_and_column(heading)[1] for heading in whole]
        groups += [(group, columns)] if len(whole) > 1 else [(whole[0], [""])]
    return TextTable(plain(caption), plain("".join(note)[2:-2]), corner, groups, rows, [])


def to_latex(table: TextTable) -> str:
    """Floats that need no package. A wide table is cut into blocks, one under another, and what a
    page cannot hold is continued in further floats."""
    room = max(MOST_LINES // 3, MOST_LINES - len(table.caption + table.note) // CAPTION_CHARACTERS)
    pages: list[list[TextTable]] = []
    for piece in (piece for block in _blocks(table) for piece in _pieces(block, room)):
        if not pages or sum(map(_lines, [*pages[-1], piece])) > room:
            pages.append([])
        pages[-1].append(piece)
    note = rf" \textbf{{{latex_text(table.note)}}}" if table.note else ""
    caption = rf"\caption{{{latex_text(table.caption)}{note}}}"
    lines = []
    for page in pages:
        lines += [
            r"\begin{table}[htbp]",
            caption,
            r"\medskip\centering\footnotesize",
            r"\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}",
            "\n\\par\\medskip\n".join(map(_tabular, page)),
            r"\end{table}",
        ]
        caption = r"\addtocounter{table}{-1}\caption{Continued.}"
    return "\n".join(lines) + "\n"


def _blocks(table: TextTable) -> Iterator[TextTable]:
    """Each has the rows' names, and as many whole groups as fit across a page."""
    first = 0
    for stop in range(1, len(table.groups)):
        if _is_too_wide(_with_groups(table, first, stop + 1)):
            yield _with_groups(table, first, stop)
            first = stop
    yield _with_groups(table, first, len(table.groups))


def _with_groups(table: TextTable, first: int, stop: int) -> TextTable:
    start, end = (1 + sum(len(columns) for _, columns in table.groups[:n]) for n in (first, stop))
    rows, summary_rows = (
        [[row[0], *row[start:end]] for row in part] for part in (table.rows, table.summary_rows)
    )
    return replace(table, groups=table.groups[first:stop], rows=rows, summary_rows=summary_rows)


def _longest_cells(table: TextTable) -> list[int]:
    """Of each column, the rows' names included."""
    headings = [table.corner, *(column for _, columns in table.groups for column in columns)]
    columns = zip(headings, *table.rows, *table.summary_rows, strict=True)
    return [max(map(len, cells)) for cells in columns]


def _is_too_wide(table: TextTable) -> bool:
    widths = iter(min(length, LONGEST_CELL) + 1 for length in _longest_cells(table))
    total = next(widths) + sum(
        max(len(group), sum(next(widths) for _ in columns)) + 2 for group, columns in table.groups
    )
    return total > MOST_CHARACTERS or sum(len(each) for _, each in table.groups) > MOST_COLUMNS


def _row_lines(row: list[str]) -> int:
    return 1 + (max(1, *map(len, row)) - 1) // LONGEST_CELL


def _lines(table: TextTable) -> int:
    return HEADING_LINES + sum(map(_row_lines, table.rows + table.summary_rows))


def _pieces(table: TextTable, room: int) -> list[TextTable]:
    """Each has the headings, and as many rows as fit in so many lines."""
    if _lines(table) <= room:
        return [table]
    size = max(1, (room - HEADING_LINES) // max(map(_row_lines, table.rows + table.summary_rows)))
    plain = replace(table, rows=[], summary_rows=[])
    pieces = [replace(plain, rows=list(rows)) for rows in batched(table.rows, size)]
    return pieces + [
        replace(plain, summary_rows=list(r)) for r in batched(table.summary_rows, size)
    ]


def _tabular(table: TextTable) -> str:
    def line(cells: list[str]) -> str:
        # The empty group stops the previous \\ from taking a leading [ or * as its own.
        return "{}" + " & ".join(map(latex_text, cells)) + r" \\"

    gap = r"@{\hspace{1.2em}}"  # a heading must repeat it, or it sits off centre
    groups = [
        rf"\multicolumn{{{len(columns)}}}{{c{gap}}}{{{latex_text(group)}}}"
        for group, columns in table.groups
    ]
    columns = [column for _, columns in table.groups for column in columns]
    kinds = iter(
        f"p{{{LONGEST_CELL // 2}em}}" if length > LONGEST_CELL else "c" if place else "l"
        for place, length in enumerate(_longest_cells(table))
    )
    spans = [1, *(len(each) for _, each in table.groups)]
    alignment = "".join("".join(islice(kinds, span)) + gap for span in spans)
    lines = [
        rf"\makebox[\linewidth]{{\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        " & ".join(["", *groups]) + r" \\",
        line([table.corner, *columns]),
        r"\hline",
        *map(line, table.rows),
        *([r"\hline"] if table.rows and table.summary_rows else []),
        *map(line, table.summary_rows),
        r"\hline",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))
