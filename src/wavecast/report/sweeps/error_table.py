"""A sweep's table: each model's error at each depth, beside the published one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.report.labels import METRIC_LABELS, counted, set_label
from wavecast.report.markup import BEST, TextTable
from wavecast.report.sweeps.published import CREDIT, REMARKS
from wavecast.report.sweeps.scope import Scope
from wavecast.report.sweeps.values import CASE
from wavecast.report.table_files import ABSENT, error_text, formatted, write_table

type Cell = Mapping[Any, Any]  # a row of `sweep_values`

_PARTS: dict[str, tuple[str, Any]] = {
    "dataset": ("data set", str),
    "test_set": ("split", set_label),
    "metric": ("metric", METRIC_LABELS.get),
    "label": ("model", str),
    "depth": ("depth", "depth {}".format),
}
MODELS_THAT_FIT = 3
_THEIRS = {"paper": "published", "printed": "printed"}


def write_sweep_table(values: pd.DataFrame, scope: Scope, stem: str | Path) -> None:
    """`values` is from `sweep_values`. Models go across, unless depths make a narrower table."""
    across, last = "label", "depth"
    if len(scope.models) > max(len(scope.depths), MODELS_THAT_FIT):
        across, last = last, across
    down = [*(part for part in CASE if part != "depth"), last]
    varying = [part for part in down if values[part].nunique() > 1] or [last]
    groups = {
        _name(own, [across]): ["ours", *(n for n, c in _THEIRS.items() if own[c].notna().any())]
        for _, own in values.groupby(across)
    }
    rows = []
    for _, row in values.groupby(down):
        cells = zip(map(_texts, row.to_dict("records")), groups.values(), strict=True)
        rows.append([_name(row, varying), *(texts[c] for texts, columns in cells for c in columns)])
    corner = ", ".join(_PARTS[part][0] for part in varying).capitalize()
    caption = _caption(values, scope, [part for part in down if part not in varying])
    write_table(values, TextTable(caption, scope.note, corner, [*groups.items()], rows, []), stem)


def our_text(cell: Cell, *, deviation: bool) -> str:
    if cell["failed"]:
        how = "diverged" if cell["diverged"] == cell["failed"] else "failed"
        return f"{how}, {cell['failed']} of {cell['runs']}" if cell["runs"] > 1 else how
    if np.isnan(cell["mean"]):  # a band that the grid lacks
        return ABSENT
    text = error_text(cell["mean"])
    if deviation and np.isfinite(cell["std"]):
        form = ".1e" if "e" in text else f".{len(text.partition('.')[2])}f"
        text += f" ± {cell['std']:{form}}"
    return BEST * cell["best"] + text


def published_text(value: float, deviation: float = np.nan) -> str:
    """With no more decimals than the paper gives."""
    if np.isnan(value):
        return ABSENT
    text = f"{value:.3f}" if round(value, 3) == value else error_text(value)
    return text if np.isnan(deviation) else f"{text} ± {deviation:.3f}"


def _texts(cell: Cell) -> dict[str, str]:
    return {
        "ours": our_text(cell, deviation=True),
        "paper": published_text(cell["published"], cell["published_std"]),
        "printed": formatted(cell["printed"], ".2e"),
    }


def _name(rows: pd.DataFrame, parts: list[str]) -> str:
    return ", ".join(_PARTS[part][1](rows[part].iloc[0]) for part in parts)


def _caption(values: pd.DataFrame, scope: Scope, shared: list[str]) -> str:
    splits = counted(len(scope.seeds), "random split")
    caption = f"Errors ({_name(values, shared)})" if shared else "Errors"
    caption += f": mean ± deviation over {splits}." if len(scope.seeds) > 1 else f" on {splits}."
    if values["best"].any():
        caption += f" {BEST}marks the best of our models."
    if values["failed"].any():
        caption += " A split that diverged or failed leaves no mean."
    if scope.table and values["published"].notna().any():
        caption += f" Paper: Table {scope.table} of “{CREDIT}”. {REMARKS.get(scope.table, '')}"
    return caption.strip()
