"""CSV files in which names stay text, both in a spreadsheet and when read back."""

import re
from pathlib import Path

import pandas as pd

from wavecast.files import atomic_path

TEXT_COLUMNS = ["dataset", "model", "variant", "status", "test_set", "group", "label", "note"]
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = r"('*[=+\-@\t\r])"


def write_csv(frame: pd.DataFrame, path: str | Path, note: str | pd.Series = "") -> None:
    """Write a plain CSV whose last column, `note`, has the note on every row."""
    frame = _replace_in_text(frame.assign(note=note), f"^{_FORMULA}", r"'\1")
    with atomic_path(path) as temporary:
        frame.to_csv(temporary, index=False, lineterminator="\r\n")


def read_csv(path: str | Path) -> pd.DataFrame:
    """Read such a file, taking no name ("007", "NA", "null") for a number or a gap."""
    frame = pd.read_csv(
        path, converters=dict.fromkeys(TEXT_COLUMNS, str), float_precision="round_trip"
    )
    return _replace_in_text(frame, f"^'{_FORMULA}", r"\1")


def _replace_in_text(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    """In the text of every column, whatever its name."""
    labels = [column for column in TEXT_COLUMNS if column in frame]
    categories = frame.select_dtypes("category").columns
    frame = frame.astype(dict.fromkeys([*labels, *categories], "str"))
    # Replacing in each distinct value spares a search of every row.
    for column in frame.select_dtypes(["str", "object"]):
        texts = (value for value in frame[column].unique() if isinstance(value, str))
        changes = {old: new for old in texts if (new := re.sub(pattern, replacement, old)) != old}
        if changes:
            frame[column] = frame[column].replace(changes)
    return frame
