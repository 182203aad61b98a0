import csv

import pandas as pd
import pytest

from wavecast.report.csv_files import read_csv, write_csv

NAMES = [
    "NA",
    "null",
    "007",
    "1e3",
    "",
    'a,"b"',
    "a\nb",
    "a\rb",
    "=1+1",
    "=x",
    "'=x",
    "-a",
    "@a",
    "'é",
]


def test_names_and_numbers_come_back_unchanged(tmp_path):
    frame = pd.DataFrame({"model": NAMES, "rel_l2": 0.1 + 0.2})
    write_csv(frame, tmp_path / "errors.csv", "Reduced, much")
    read = read_csv(tmp_path / "errors.csv")
    assert read.to_dict("list") == frame.assign(note="Reduced, much").to_dict("list")


@pytest.mark.parametrize("column", ["test_set", "description"])
@pytest.mark.parametrize("kind", ["str", "object", "category"])
def test_no_name_becomes_a_formula_and_numbers_stay_numbers(tmp_path, column, kind):
    write_csv(
        pd.DataFrame({column: pd.Series(NAMES, dtype=kind), "bias": -1.5}), tmp_path / "errors.csv"
    )
    with (tmp_path / "errors.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["bias"] for row in rows] == ["-1.5"] * len(NAMES)
    assert not any(row[column].startswith(tuple("=+-@")) for row in rows)
