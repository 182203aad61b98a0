import numpy as np
import pandas as pd
import pytest

from wavecast.report.page.headline import headline


def summary(*rows):
    return pd.DataFrame(rows, columns=["test_set", "label", "rel_l2", "published"])


def test_the_papers_families_are_averaged_apart_from_ours():
    shown = headline(
        summary(
            ("test", "FNO", 0.1, 1.0),
            ("test", "born", 0.01, np.nan),
            *[("family_1", "FNO", 0.2, 0.6), ("family_2", "FNO", 0.4, 0.8)],
            *[("family_1", "born", 0.02, np.nan), ("family_2", "born", np.nan, np.nan)],
            *[("salt", "FNO", 0.9, np.nan), ("salt", "born", 0.5, np.nan)],
        ),
        "Reduced.",
    )
    assert shown.table.groups == [
        ("Test split", ["ours", "paper"]),
        ("Mean of 2 of the paper's families", ["ours", "paper"]),
        ("salt", ["ours"]),
    ]
    assert shown.table.rows == [
        ["FNO", "0.1000", "1.0000", "0.3000", "0.7000", "0.9000"],
        ["born", "0.0100", "–", "failed", "–", "0.5000"],
    ]
    assert shown.table.note == "Reduced."
    assert "is born at 0.0100. " in shown.finding
    assert shown.finding.endswith("FNO at 0.1000 (paper: 1.0000).")
    assert shown.marks == [{"ours": pytest.approx(0.5), "paper": 1}, {"ours": 0}]
    assert shown.ticks == {"0.01": 0, "0.1": 0.5, "1": 1}


def test_a_failed_model_is_never_the_best():
    shown = headline(summary(("test", "FNO", np.nan, np.nan)), "")
    assert (shown.finding, shown.marks) == ("Test split: no model has a finite error.", [{}])


def test_models_that_learned_nothing_are_not_ranked():
    shown = headline(summary(("test", "FNO", 1.04, 0.2), ("test", "sFNO", 1.2, 0.1)), "")
    assert shown.finding == "Test split: no model errs by under 0.75, so none is ranked."
