"""Inversions through the real workflow, by the solver and by a trained surrogate."""

import numpy as np
import pandas as pd
import pytest

from wavecast import Estimate, Observations, solve

CHANGE = """
run: [helmholtz_15hz]
analyses: [inversion]
inversion:
  dataset: 15hz
  samples: 2
  frequencies: [1.5, 3]
  data_tolerance: 1e-3
  forwards: [solver, fno]
  methods: [lbfgs]
  lbfgs: {iterations: 15, members: 2}
"""
TABLE = "results/tiny/tables/inversion.csv"


def test_the_test_speeds_are_recovered_and_tabulated(workflow):
    workflow.run(change=CHANGE)
    table = pd.read_csv(workflow.folder / TABLE, comment="#", dtype={"frequencies": str})
    assert table["forward"].tolist() == ["solver", "solver", "fno", "fno"]
    assert table["frequencies"].tolist() == ["1.5 3", "1.5 3", "3", "3"]
    assert (table["error_ratio"][:2] < 0.9).all()

    found = Estimate.load(workflow.folder / "results/tiny/inversion/lbfgs/solver/survey_1.npz")
    top = (found.speed - found.truth)[:5]  # nodes are 85 m apart
    assert table["error"][1] == pytest.approx(np.sqrt(np.mean(top**2)), rel=1e-4)
    stored = Observations.load(workflow.folder / "data/tiny/15hz/test.zarr", sample=1)
    np.testing.assert_array_equal(stored.truth, found.truth)
    unit = solve(stored.truth, **stored.geometry, frequency=3)
    assert np.linalg.norm(stored.pressure[0] - unit) < 1e-4 * np.linalg.norm(unit)

    pending = workflow.pending(CHANGE.replace("iterations: 15", "iterations: 16"))
    assert set(pending) == {"invert", "inversions", "page"}
