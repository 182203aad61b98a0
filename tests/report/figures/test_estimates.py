import numpy as np

from wavecast.report.figures import estimates


def test_a_bounded_number_of_samples_stand_at_error_and_estimate(
    sample_errors, drawn, tmp_path, monkeypatch
):
    monkeypatch.setattr(estimates, "MOST_POINTS", 4)
    samples = sample_errors(["born"], ["family_1", "test"], seeds=[0, 1])
    samples["error_estimate"] = 3 * samples["rel_l2"]
    estimates.plot_estimates(samples, tmp_path / "estimates", note="")
    assert [axes.get_title() for axes in drawn.figure.axes] == ["Test split", "Family 1"]
    error, estimate = drawn.figure.axes[0].lines[0].get_data()
    assert len(error) == 4
    assert min(error) > 1
    np.testing.assert_allclose(estimate, 3 * error)
