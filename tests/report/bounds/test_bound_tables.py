from dataclasses import asdict
from math import log, nan, sqrt

import numpy as np
import pandas as pd
import pytest

from wavecast.analysis.bounds.records import read_record, write_record
from wavecast.analysis.bounds.theorems import Constants
from wavecast.report.bounds.measurements import power_text
from wavecast.report.csv_files import read_csv
from wavecast.stages import bounds, theorems

CONSTANTS = Constants(
    has_skip=True,
    has_mlp=True,
    survival=[1, 0.5],
    c_w=2,
    c_k=3,
    c_sigma=1,
    c_d=8,
    c_alpha=1,
    c_beta=1,
)
FOUND = {
    "sfno_eps_v2": {"training_risk": 0.1, "log10_upper": 400.5, "constants": asdict(CONSTANTS)},
    "sfno": {"measured": nan, "measured_median": nan},  # diverged
    "born": {},
}
SETS = {"test": 0.0, "007": 0.25}


def columns(model):
    return {"dataset": "d", "model": model, "variant": "", "depth": 2, "learning_rate": 0.1}


def make(folder, covered):
    common = {"seed": 1, "training_samples": 100, "points": 2, "measured": 3, "measured_median": 2}
    write_record(folder / "runs.json", runs=[columns(m) | common | FOUND[m] for m in FOUND])
    rest = dict.fromkeys(["w1_matched", "floor", "joint_matched", "joint_floor"], 0.5)
    rest |= {"samples": 2, "floor_deviation": nan, "pressure_norms": [1.0, 3.0]}
    write_record(
        folder / "distances.json",
        law={"weak_deviation": 2.0, "c_a": 4.0, "r_u": 3.0},
        test_sets=[{"test_set": name, "w1_lower": least} | rest for name, least in SETS.items()],
    )
    errors = [
        columns(model) | {"seed": 1, "status": "ok", "test_set": name, "sample": i, "rel_l2": error}
        for model in FOUND
        for name in SETS
        for i, error in enumerate([nan] * 3 if model == "sfno" else [0.5, 0.1, 9.0])
    ]
    pd.DataFrame(errors).to_csv(folder / "errors.csv", index=False)
    given = {
        "runs": [folder / "runs.json"],
        "distances": folder / "distances.json",
        "samples": [folder / "errors.csv"],
    }
    for stage, models, outputs in (
        (bounds, [*FOUND], ["lipschitz", "wasserstein", "figures"]),
        (theorems, covered, ["constants", "risks", "depths", "figures"]),
    ):
        files = {name: [folder / f"{name}.csv"] for name in outputs}
        stage.run({"note": "", "delta": 0.05, "models": models}, **given, **files)
    return folder


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return make(tmp_path_factory.mktemp("bounds"), ["sfno_eps_v2", "sfno"])


def test_only_sound_networks_have_upper_bounds(tables):
    text = (tables / "lipschitz.md").read_text()
    assert "| sFNO+εI v2 | 2 | 3 | 3.2e+400 | 400 |" in text  # ((1 + 4) (1 + 3))²
    assert "| born | 2 | 3 | – | – |" in text
    assert "| sFNO | – | – | – | – |" in text


def test_risks_are_absolute_and_over_the_samples_whose_norms_are_known(tables):
    risks = read_csv(tables / "risks.csv").set_index(["model", "test_set"])
    row = risks.loc["sfno_eps_v2", "007"]
    assert (row["risk"], row["zero_risk"]) == pytest.approx(((0.5 * 1 + 0.1 * 3) / 2, 2))
    terms = 0.1 + 0.25 + 2 * sqrt(2 * log(20) / 100)
    assert 10 ** row["log10_bound_measured"] == pytest.approx(sqrt(2) * 3 * terms)
    assert row["log10_bound_upper"] == pytest.approx(400.5 + np.log10(sqrt(2) * terms))
    assert risks.loc["sfno"].filter(like="log10").isna().all(axis=None)
    assert "born" not in risks.index


def test_stochastic_depth_lowers_the_depth_factor(tables):
    row = read_csv(tables / "depths.csv").set_index("model").loc["sfno_eps_v2"]
    # A block multiplies by 20 and adds 4/5 + 1/4. The second survives half of the time.
    assert 10 ** row["log10_factor_without"] == pytest.approx(400 * 2.1)
    assert 10 ** row["log10_factor_trained"] == pytest.approx((400 * 2.1 + 20 * 1.05) / 2)


def test_latex_has_every_character(tables):
    files = list(tables.glob("*.tex"))
    assert len(files) == 5
    assert not any("[U+" in file.read_text() for file in files)


def test_a_study_whose_every_network_diverged_still_has_its_tables(tmp_path):
    assert "| sFNO | – | – |" in (make(tmp_path, ["sfno"]) / "constants.md").read_text()


@pytest.mark.parametrize(
    ("log10", "text"),
    [(0, "1"), (3.5, "3,162"), (6.9999, "1.0e+07"), (-np.inf, "0"), (np.inf, "inf"), (nan, "–")],
)
def test_powers_of_ten(log10, text):
    assert power_text(log10) == text


def test_a_record_of_another_version_is_refused(tmp_path):
    (tmp_path / "record.json").write_text('{"format_version": 2}')
    with pytest.raises(ValueError, match="format version 2"):
        read_record(tmp_path / "record.json")
