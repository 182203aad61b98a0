"""The tables of Lemma 7.5: its constants, and its bound beside the true and the measured one."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from wavecast.analysis.bounds.theorems import Constants, log10_lemma_7_5
from wavecast.report.bounds.measurements import MEDIANS, RUN_COLUMNS, each_network, median_rows
from wavecast.report.markup import TextTable
from wavecast.report.table_files import write_table

HEADINGS = {
    "blocks": "L + 1",
    "c_w": "Cw",
    "c_k": "Ck",
    "c_sigma": "Cσ",
    "c_d": "Cd",
    "c_alpha": "Cα",
    "c_beta": "Cβ",
}


def with_lemma(runs: pd.DataFrame) -> pd.DataFrame:
    """Add Lemma 7.5's value for the network as it predicts, with no block dropped."""
    return runs.assign(log10_lemma=each_network(runs, lambda c, _: log10_lemma_7_5(c.undropped())))


def write_lipschitz_table(runs: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    shown = ["measured_median", "measured", "log10_upper", "log10_lemma"]
    values = with_lemma(runs)[[*RUN_COLUMNS, "points", *shown]]
    caption = (
        "Lipschitz constants from the speed in km/s to the pressure, in L² over a domain of area "
        f"1. Measured: the stretch of the worst direction at each of {values['points'].max()} "
        "training speeds; the largest is a lower bound. Upper bound: the product of every layer's "
        "constant, which holds for the network as it runs; each LayerNorm adds a factor of about "
        "316, which makes it vacuous. Lemma 7.5 is the paper's formula as printed. It need not "
        "bound these networks: it omits the lift, the projection, LayerNorm and, but for FNO, the "
        "W beside K. A dash: the model is outside the theory and has no upper bound, or it "
        f"diverged. {MEDIANS}"
    )
    groups = [("Measured", ["median", "largest"]), ("Upper bound", [""]), ("Lemma 7.5", [""])]
    rows = median_rows(values, shown)
    write_table(values, TextTable(caption, note, "Model", groups, rows, []), stem)


def write_constant_table(
    networks: pd.DataFrame, law: dict[str, float], stem: str | Path, *, note: str
) -> None:
    constants = {name: each_network(networks, partial(_constant, name)) for name in HEADINGS}
    values = networks[RUN_COLUMNS].assign(**constants, **law)
    caption = (
        "The constants of Assumptions 7.3 and 7.4, each the largest over the L + 1 blocks. Cw: "
        "the operator norm of a pointwise matrix. Ck: the Hilbert-Schmidt norm of K on the padded "
        "grid. Cσ: the activations' slope, which for GELU is above 1. Cd: the most channels. Cα "
        "and Cβ bound the kernels' height and slope. Each MLP has M = 1. Over the training "
        f"samples read, speeds have norms up to Ca = {law['c_a']:.3g} km/s and pressures up to Ru "
        f"= {law['r_u']:.3g}, which the law can exceed. Biases, LayerNorm, the lift and the "
        f"projection are in neither of the paper's classes, and count towards none. {MEDIANS}"
    )
    groups = [(heading, [""]) for heading in HEADINGS.values()]
    rows = median_rows(values, [*HEADINGS])
    write_table(values, TextTable(caption, note, "Model", groups, rows, []), stem)


def _constant(name: str, constants: Constants, _: Any) -> float:
    return float(getattr(constants, name))
