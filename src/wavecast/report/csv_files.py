"""CSV files in which names stay text, both in a spreadsheet and when read back."""

from pathlib import Path

import pandas as pd

from wavecast.files import atomic_path

TEXT_COLUMNS = ["dataset", "model", "variant", "status", "test_set", "group", "label", "note"]
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = r"('*[=+\-@\t\r])"


def write_csv(frame: pd.DataFrame, path: str | Path, note: str = "") -> None:
    """Write a plain CSV whose last column, `note`, repeats the note on every row."""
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
    return frame.assign(
        **{
            column: frame[column].astype("str").str.replace(pattern, replacement, regex=True)
            for column in TEXT_COLUMNS
            if column in frame
        }
    )
