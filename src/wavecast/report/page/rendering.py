"""Fill in the page's template. Every value is escaped, so names and notes stay text."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from wavecast.files import atomic_path
from wavecast.report.markup import BEST, TextTable

ASSETS = Path(__file__).with_name("assets")
LONGEST_NUMBER = 24  # characters


def write_page(path: str | Path, **contents: Any) -> None:
    """Write assets/page.html with these contents."""
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["column_kinds"] = _column_kinds
    environment.globals["BEST"] = BEST
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    with atomic_path(path) as temporary:
        environment.get_template("page.html").stream(contents).dump(str(temporary), "utf-8")


def _column_kinds(table: TextTable) -> list[str]:
    """The classes of each column of values: whether it holds words, opens a group, or is theirs."""
    columns = [(name, place) for _, names in table.groups for place, name in enumerate(names)]
    kinds = []
    for index, (name, place) in enumerate(columns, 1):
        cells = [row[index].removeprefix(BEST) for row in table.rows + table.summary_rows]
        numeric = any(re.match(r"[\d(\[≤≥<>−–-]|failed|diverged", cell) for cell in cells)
        words = not numeric or any(len(cell) > LONGEST_NUMBER for cell in cells)
        flags = {"words": words, "first": place == 0, "paper": name in ("paper", "printed")}
        kinds.append(" ".join(flag for flag, holds in flags.items() if holds))
    return kinds
