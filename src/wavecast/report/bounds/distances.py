"""The table of Wasserstein distances."""

from pathlib import Path

import pandas as pd

from wavecast.report.labels import ordered_sets, set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import formatted, write_table

GROUPS = {
    "Speeds": {
        "w1_lower": "at least",
        "w1_matched": "matched",
        "floor": "floor",
        "floor_deviation": "its deviation",
    },
    "With pressures": {"joint_matched": "matched", "joint_floor": "floor"},
}


def write_distance_table(
    test_sets: pd.DataFrame, stem: str | Path, *, delta: float, note: str
) -> None:
    shown = [name for group in GROUPS.values() for name in group]
    order = ordered_sets(test_sets["test_set"])
    values = test_sets.set_index("test_set").loc[order, ["samples", *shown]].reset_index()
    caption = (
        "The Wasserstein-1 distance from the training law, in km/s, between speeds as the paper's "
        "networks get them. At least: the gap in a 1-Lipschitz feature's mean on held-out "
        f"samples, at {100 * (1 - delta):g}% confidence. It is weak with few samples, and 0 with "
        "under four. Overlapping windows of a velocity file are not independent, so for them it "
        "is less sure. Matched: the cheapest pairing with as many training samples, which on "
        "average is too high. Floor: the same between two sets of training samples, whose true "
        "distance is 0, with the standard deviation of one pairing. With pressures: between pairs "
        "of speed and pressure, which is Theorem 7.6's ε."
    )
    rows = [
        [
            set_label(row["test_set"]),
            str(row["samples"]),
            *(formatted(row[c], ".3f") for c in shown),
        ]
        for _, row in values.iterrows()
    ]
    groups = [("Samples", [""]), *((name, [*group.values()]) for name, group in GROUPS.items())]
    write_table(values, TextTable(caption, note, "Test set", groups, rows, []), stem)
