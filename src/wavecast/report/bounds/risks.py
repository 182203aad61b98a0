"""Theorem 7.6's terms, beside the risks that it bounds."""

from pathlib import Path

import numpy as np
import pandas as pd

from wavecast.analysis.bounds.theorems import log10_of, log10_theorem_7_6, sampling_term
from wavecast.report.bounds.lipschitz import with_lemma
from wavecast.report.bounds.measurements import MEDIANS, RUN_COLUMNS, cells
from wavecast.report.labels import SETUP_COLUMNS, set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import write_table

# Each right side's column, and that of the Lipschitz constant in it.
RIGHT_SIDES = {f"log10_bound_{name}": f"log10_{name}" for name in ("measured", "upper", "lemma")}
TERMS = ["training_risk", "w1_lower", "sampling_term"]


def risk_terms(
    networks: pd.DataFrame,
    law: dict[str, float],
    test_sets: pd.DataFrame,
    sample_errors: pd.DataFrame,
    delta: float,
) -> pd.DataFrame:
    """A row for each run and test set. Risks are absolute: a relative error is not Lipschitz."""
    norms = test_sets[["test_set", "pressure_norms"]].explode("pressure_norms")
    norms = norms.assign(sample=norms.groupby("test_set").cumcount().to_numpy())
    errors = sample_errors.merge(norms, on=["test_set", "sample"])
    errors["zero_risk"] = errors["pressure_norms"].astype(float)
    errors["risk"] = errors["rel_l2"] * errors["zero_risk"]
    keys = [*SETUP_COLUMNS, "seed"]
    risks = errors.groupby([*keys, "test_set"], sort=False)[["risk", "zero_risk"]]
    terms = with_lemma(networks).merge(risks.mean(skipna=False).reset_index(), on=keys)
    terms = terms.merge(test_sets[["test_set", "w1_lower", "joint_matched"]], on="test_set")
    terms["weak_deviation"] = law["weak_deviation"]
    terms["log10_measured"] = terms["measured"].map(log10_of)
    terms["sampling_term"] = [
        sampling_term(law["weak_deviation"], count, delta) for count in terms["training_samples"]
    ]
    for name, constant in RIGHT_SIDES.items():
        terms[name] = [
            log10_theorem_7_6(lipschitz, risk=risk, distance=distance, sampling=sampling)
            for lipschitz, risk, distance, sampling in terms[[constant, *TERMS]].to_numpy()
        ]
    facts = ["test_set", "training_samples", "weak_deviation", "joint_matched", "risk", "zero_risk"]
    return terms[[*RUN_COLUMNS, *facts, *TERMS, *RIGHT_SIDES.values(), *RIGHT_SIDES]]


def write_risk_table(
    networks: pd.DataFrame,
    law: dict[str, float],
    test_sets: pd.DataFrame,
    sample_errors: pd.DataFrame,
    stem: str | Path,
    *,
    delta: float,
    note: str,
) -> None:
    values = risk_terms(networks, law, test_sets, sample_errors, delta)
    shown = ["risk", "zero_risk", *TERMS, *RIGHT_SIDES]
    medians = values.groupby(["label", "test_set"], observed=True, sort=False)[shown].median()
    rows = [
        [f"{row['label']}, {set_label(row['test_set'])}", *cells(row.to_dict(), shown)]
        for _, row in medians.reset_index().iterrows()
    ]
    trivial = np.log10(values["zero_risk"])
    vacuous = {name: int((values[name] > trivial).sum()) for name in RIGHT_SIDES}
    caption = (
        "Theorem 7.6 for the loss ‖prediction − truth‖: risk ≤ √2 max(1, L*) max(1, Lipschitz "
        "constant) (training risk + ε + small-ball term + sampling term). The solution map's "
        "constant L* and the small-ball term are unknown. They are taken as 1 and 0, and ε at its "
        "lower limit, so each right side is the least that it can be. The sampling term has Σ = "
        f"{law['weak_deviation']:.3g} km/s and δ = {delta:g}. The theorem assumes a centred "
        "Gaussian law; ours are bounded, since each sample is rescaled to its range. A right side "
        f"above the risk of answering zero is vacuous: of {len(values)} cases, "
        f"{vacuous['log10_bound_upper']} are with the upper bound on the Lipschitz constant, and "
        f"{vacuous['log10_bound_measured']} even with the measured value. Only the column upper "
        "has a constant that is sure to hold. Each risk is a mean over no more than the set's "
        f"first {test_sets['pressure_norms'].map(len).max():,} samples. {MEDIANS}"
    )
    groups = [
        ("Risk", ["model", "zero"]),
        ("Terms", ["training", "ε", "sampling"]),
        ("Right side", ["measured", "upper", "lemma"]),
    ]
    write_table(values, TextTable(caption, note, "Model, test set", groups, rows, []), stem)
