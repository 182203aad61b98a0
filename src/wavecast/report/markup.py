"""A table of text as Markdown and as LaTeX. Every cell is escaped, so names stay text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

# Of values across a LaTeX table. The paper's five models have so many, and just fit a page.
MOST_COLUMNS = 9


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


def to_latex(table: TextTable) -> str:
    """A floating table that needs no package. A wide one is cut into blocks, one under another."""
    note = rf" \textbf{{{latex_text(table.note)}}}" if table.note else ""
    lines = [
        r"\begin{table}[htbp]",
        rf"\caption{{{latex_text(table.caption)}{note}}}",
        r"\medskip\centering\footnotesize",
        r"\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}",
        "\n\\par\\medskip\n".join(map(_tabular, _blocks(table))),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _blocks(table: TextTable) -> Iterator[TextTable]:
    blocks: list[list[tuple[str, list[str]]]] = []
    for group in table.groups:
        if not blocks or sum(len(columns) for _, columns in [*blocks[-1], group]) > MOST_COLUMNS:
            blocks.append([])
        blocks[-1].append(group)
    stop = 1
    for groups in blocks:
        start, stop = stop, stop + sum(len(columns) for _, columns in groups)
        rows, summary_rows = (
            [[row[0], *row[start:stop]] for row in part]
            for part in (table.rows, table.summary_rows)
        )
        yield replace(table, groups=groups, rows=rows, summary_rows=summary_rows)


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
    alignment = "l" + gap + "".join("c" * len(each) + gap for _, each in table.groups)
    lines = [
        rf"\makebox[\linewidth]{{\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        " & ".join(["", *groups]) + r" \\",
        line([table.corner, *columns]),
        r"\hline",
        *map(line, table.rows),
        *([r"\hline", *map(line, table.summary_rows)] if table.summary_rows else []),
        r"\hline",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))


def latex_text(text: str) -> str:
    """Text that plain pdfLaTeX prints as typed. A character that it lacks shows as [U+XXXX]."""
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, characters)))


_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
    "tau upsilon phi chi psi omega"
)
_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{
        letter: rf"$\{name}$"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψω", _GREEK.split(), strict=True)
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "²": r"\textsuperscript{2}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "–": r"\textendash{}",
}


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    is_latin = " " <= character <= "~" or ("À" <= character <= "ÿ" and character not in "ÐÞðþ")
    return character if is_latin else f"[U+{ord(character):04X}]"
