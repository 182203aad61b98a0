import numpy as np

from wavecast.report.figures.costs import plot_costs


def test_each_model_stands_at_its_time_and_error_with_its_fate(costs_of, drawn, tmp_path):
    models = {"born": (1e-3, 5), "fno": (0.5, 3), "sfno": (np.nan, 1)}
    plot_costs(*costs_of(models), tmp_path / "costs", judged=["born"], note="Unfair.")
    (axes,) = drawn.figure.axes
    solver, half, fno, _, born = (line.get_xydata() for line in axes.lines)
    np.testing.assert_allclose(solver[:3], [(32, 1e-4), (8, 1e-3), (2, 1e-2)])
    np.testing.assert_allclose(half, solver * (0.5, 1))
    np.testing.assert_allclose([*fno, *born], [(3, 0.5), (5, 1e-3)])
    assert [text.get_text() for text in axes.get_legend().texts[2:]] == [
        "FNO: never repays, being no faster",
        "sFNO: failed",
        "born: repays after 20,000 predictions",
    ]
    assert "misses" in axes.get_title("left")
    assert "Unfair." in drawn.texts
