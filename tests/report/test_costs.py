import numpy as np
import pandas as pd
import pytest

from wavecast.report.cost_table import write_cost_table
from wavecast.report.costs import solver_seconds, verdicts


@pytest.mark.parametrize(
    ("error", "ms", "solver_ms", "repaid_after"),
    [
        (1e-3, 2, 8, 10_000),
        (10**-2.5, 1, 4, 20_000),  # half way between two settings, on logarithmic axes
        (0.5, 1, 2, 60_000),  # the cheapest setting is not the loosest
        (1e-6, 2, 32, 2_000),
        (0.5, 2.5, 2, np.inf),
    ],
)
def test_a_model_repays_its_outlay_from_what_it_saves(costs_of, error, ms, solver_ms, repaid_after):
    row = costs_of({"fno": (error, ms)})[0].iloc[0]
    assert 1000 * row.solver_seconds == pytest.approx(solver_ms)
    assert row.repaid_after == pytest.approx(repaid_after, abs=1)


def test_more_accuracy_never_costs_the_solver_less():
    rng = np.random.default_rng(0)
    for _ in range(10):
        solver = pd.DataFrame(rng.lognormal(size=(6, 2)), columns=["rel_l2", "seconds"])
        times = np.array([solver_seconds(solver, error) for error in np.sort(solver.rel_l2)])
        by_hand = [solver.seconds[solver.rel_l2 <= e].min() for e in np.sort(solver.rel_l2)]
        assert (np.diff(times) < 1e-12).all()
        assert (times <= np.array(by_hand) + 1e-12).all()


@pytest.mark.parametrize(
    ("born", "said"),
    [
        ((1e-3, 3.9), "0.49 times"),
        ((1e-3, 3.9), "meets"),
        ((1e-3, 4.1), "misses"),
        ((np.nan, 1), "failed"),
    ],
)
def test_the_verdict_follows_the_numbers(costs_of, born, said):
    costs = costs_of({"fno": (0.5, 1), "born": born})[0]
    (verdict,) = verdicts(costs, ["born"])
    assert said in verdict


def test_the_table_holds_the_models_the_solver_and_the_verdict(costs_of, tmp_path):
    models = {"born": (1e-3, 5), "fno": (0.5, 3), "sfno": (np.nan, 1)}
    write_cost_table(*costs_of(models), tmp_path / "costs", judged=["born"], note="Unfair.")
    texts = [(tmp_path / f"costs.{end}").read_text() for end in ("md", "tex", "csv")]
    assert texts[0].splitlines()[-7:-3] == [
        "| FNO | 60.0 | 0.5000 | 3.00 | 2.00 | never |",
        "| sFNO | 60.0 | failed | 1.00 | – | never |",
        "| born | 60.0 | 0.00100 | 5.00 | 8.00 | 20,000 |",
        "| Solver to 0.1 | – | 0.0200 | 3.00 | – | – |",
    ]
    assert ["misses" in text for text in texts[:2]] == [True, True]
    assert all("Unfair." in text for text in texts)
