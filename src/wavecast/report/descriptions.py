"""Tables of what a study is made of: its architectures and its families."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.report.labels import labelled, set_label
from wavecast.report.markup import TextTable
from wavecast.report.published import CREDIT, PARAMETERS
from wavecast.report.table_files import ABSENT, write_table

ARCHITECTURE_CAPTION = (
    "Architectures, and the parameters counted in them. A complex weight counts once, as in the "
    "paper, except under real numbers. The input is the speed and two coordinates in [0, 1], and "
    f"there is no dropout. Paper: Table 2 and Section 4.2 of {CREDIT}, at its full size."
)
ARCHITECTURE_ROWS = {
    "modes": "Fourier modes",
    "blocks": "Blocks",
    "width": "Features",
    "activation": "Activation",
    "drop_path": "Drop path",
    "lift": "Lift",
    "projection": "Projection",
    "lift_parameters": "Parameters of the lift",
    "block_parameters": "Parameters of the blocks",
    "projection_parameters": "Parameters of the projection",
}
TOTAL_ROWS = {
    "parameters": "Parameters in all",
    "published_parameters": "Paper, about",
    "real_numbers": "Real numbers",
}
MATERN_CAPTION = (
    "Whittle–Matérn wave speeds. Correlation lengths are fractions of each side, and every sample "
    "is rescaled to span its family's speeds."
)
MATERN_COLUMNS = ["length_x", "length_z", "smoothness", "lowest_speed", "highest_speed"]
MATERN_GROUPS = [
    ("Length λ", ["x", "z"]),
    ("Smoothness ν", [""]),
    ("Speed (m/s)", ["lowest", "highest"]),
]


def write_architecture_table(models: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    """A column a model, as Table 2.

    Args:
        models: A row each: `model`, `variant`, `parameters`, `real_numbers` and ARCHITECTURE_ROWS.
    """
    published = (1e6 * models["model"].map(PARAMETERS)).round().astype("Int64")
    models = labelled(models.assign(published_parameters=published))
    rows, totals = (
        [[heading, *map(_text, models[key])] for key, heading in headings.items()]
        for headings in (ARCHITECTURE_ROWS, TOTAL_ROWS)
    )
    groups = [(label, [""]) for label in models["label"]]
    values = models[["model", "variant", "label", *ARCHITECTURE_ROWS, *TOTAL_ROWS]]
    write_table(values, TextTable(ARCHITECTURE_CAPTION, note, "Model", groups, rows, totals), stem)


def write_family_table(
    families: Sequence[Mapping[str, Any]], stem: str | Path, *, note: str
) -> None:
    """A row a family, as Tables 5 and 12.

    Args:
        families: Each has a name under `family`; and all a Matérn law's keys, or all `description`.
    """
    if "description" in families[0]:
        caption, groups = "Other laws of wave speeds.", [("Description", [""])]
        values = pd.DataFrame(families)[["description"]]
    else:
        caption, groups = MATERN_CAPTION, MATERN_GROUPS
        numbers = [[*law["lengths"], law["smoothness"], *law["speed_range"]] for law in families]
        values = pd.DataFrame(numbers, columns=MATERN_COLUMNS)
    values.insert(0, "test_set", [law["family"] for law in families])
    rows = [[set_label(name), *map(_text, rest)] for name, *rest in values.itertuples(index=False)]
    write_table(values, TextTable(caption, note, "Family", groups, rows, []), stem)


def _text(value: Any) -> str:
    if pd.isna(value):
        return ABSENT
    if isinstance(value, str):
        return value
    return f"{value:g}" if isinstance(value, float) else f"{value:,}"
