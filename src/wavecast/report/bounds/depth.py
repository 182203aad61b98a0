"""The depth factors of Theorems 8.4 and 8.5, with and without stochastic depth."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from wavecast.analysis.bounds import theorems
from wavecast.analysis.bounds.theorems import Constants
from wavecast.report.bounds.measurements import MEDIANS, RUN_COLUMNS, each_network, median_rows
from wavecast.report.figures.style import looks, saved_figure
from wavecast.report.markup import TextTable
from wavecast.report.table_files import write_table

# Each gives the chances that so many blocks survive; None if the network has no such schedule.
SCHEDULES: dict[str, Callable[[Constants, int], list[float] | None]] = {
    "without": lambda c, blocks: [1.0] * blocks,
    "trained": lambda c, blocks: (
        theorems.linear_survival(blocks, min(c.survival)) if min(c.survival) < 1 else None
    ),
    "summable": lambda c, blocks: theorems.summable_survival(blocks) if c.has_skip else None,
}
LINES = {
    "without": ("-", "No stochastic depth"),
    "trained": ("--", "Linear schedule, as trained"),
    "summable": (":", "Summable schedule of Lemma D.1"),
}


def depth_factor(schedule: str, constants: Constants, blocks: int) -> float:
    """Its logarithm, if the network kept its constants at this depth."""
    survival = SCHEDULES[schedule](constants, blocks)
    return theorems.log10_depth_factor(constants.surviving(survival)) if survival else np.nan


def write_depth_table(
    networks: pd.DataFrame, law: dict[str, float], stem: str | Path, *, delta: float, note: str
) -> None:
    def factor(schedule: str, constants: Constants, _: Any) -> float:
        return depth_factor(schedule, constants, constants.blocks)

    def corollary(constants: Constants, run: Any) -> float:
        given = {"risk": run["training_risk"], "samples": run["training_samples"], "delta": delta}
        return theorems.log10_corollary(constants, c_a=law["c_a"], r_u=law["r_u"], **given)

    found: dict[str, Callable[[Constants, Any], float]] = {
        **{f"log10_factor_{name}": partial(factor, name) for name in SCHEDULES},
        "rate": lambda c, run: run["training_samples"] ** -theorems.RATE,
        "log10_gamma": lambda c, run: theorems.log10_gamma(c, law["c_a"]),
        "log10_bound_without": lambda c, run: corollary(c.undropped(), run),
        "log10_bound_trained": lambda c, run: corollary(c, run) if min(c.survival) < 1 else np.nan,
    }
    values = networks[[*RUN_COLUMNS, "training_samples"]].assign(
        **{name: each_network(networks, value) for name, value in found.items()}
    )
    bounds = values[["log10_bound_without", "log10_bound_trained"]].min(axis=1)
    caption = (
        "Theorem 8.4 (FNO) or 8.5 (the rest) as printed: complexity ≤ γ × depth factor × rate, "
        "where the rate is n to the power −1/5. The factor is given without stochastic depth, "
        "then as its mean under the schedule of training and under a summable one (Lemma D.1), "
        "which no network here trained with. A network predicts with every branch, so only the "
        "first describes it. Risk bound: Corollary 8.6 or 8.7 for the loss ‖prediction − truth‖, "
        f"failing with probability {delta:g}. Answering zero costs at most {law['r_u']:.3g}, so it "
        f"is vacuous for {(bounds > np.log10(law['r_u'])).sum()} of {len(values)} runs. The "
        "theorems cover no bias or LayerNorm, and need constants that were fixed before training. "
        f"{MEDIANS}"
    )
    groups = [
        ("Depth factor", [*SCHEDULES]),
        ("Rate", [""]),
        ("γ", [""]),
        ("Risk bound", ["without", "trained"]),
    ]
    rows = median_rows(values, [*found])
    write_table(values, TextTable(caption, note, "Model", groups, rows, []), stem)


def plot_depth_factors(networks: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    """Each model's first finite run, carried to other depths with its constants unchanged."""
    look_of = looks(networks)
    firsts = networks.dropna(subset="constants").drop_duplicates("label")
    depths = np.unique(np.geomspace(1, 2 * max(networks["depth"].max(), 20), 40).round()).astype(
        int
    )
    title = "The depth factor of Theorems 8.4 and 8.5, with each trained network's constants"
    with saved_figure(stem, (8, 4), title=title, note=note) as figure:
        axes = figure.add_subplot(xlabel="Blocks", ylabel="log₁₀ of the depth factor")
        for label, constants in zip(firsts["label"], firsts["constants"], strict=True):
            look = look_of[label]
            for name, (style, _) in LINES.items():
                factors = [depth_factor(name, constants, blocks) for blocks in depths]
                axes.plot(depths, factors, ls=style, color=look["color"])
            axes.plot(
                constants.blocks, depth_factor("without", constants, constants.blocks), **look
            )
        axes.grid()
        key = {label: Line2D([], [], **look_of[label]) for label in firsts["label"]}
        key |= {text: Line2D([], [], color="black", ls=style) for style, text in LINES.values()}
        axes.legend([*key.values()], [*key], loc="upper left", bbox_to_anchor=(1, 1))
