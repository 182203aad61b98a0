import numpy as np
from scipy.stats import gaussian_kde

from wavecast.report.figures.violins import log_density, plot_violins


def test_binned_density_matches_the_exact_kernel_estimate():
    values = np.random.default_rng(0).lognormal(-2, 0.5, 2000)
    positions, density = log_density(values)
    exact = gaussian_kde(np.log(values))(np.log(positions))
    np.testing.assert_allclose(density, exact, atol=0.01 * exact.max())


def test_violins_span_the_samples_and_mark_both_sets_of_runs(sample_errors, drawn, tmp_path):
    samples = sample_errors(["mine", "fno"], ["salt", "family_1"], seeds=[0, 1])
    plot_violins(samples, tmp_path / "violins", compare=["family_1"], note="Reduced run")

    family, salt = drawn.figure.axes
    assert (family.get_title(), salt.get_title()) == ("Family 1", "salt")
    assert family.get_xlim() == salt.get_xlim()
    assert [label.get_text() for label in family.get_yticklabels()] == ["FNO", "mine"]
    outline = family.collections[0].get_paths()[0].get_extents()
    np.testing.assert_allclose(
        [outline.x0, outline.x1, outline.y0 + outline.y1], [1.18, 1.24, 0], atol=2e-3
    )
    np.testing.assert_allclose(family.lines[0].get_xdata(), [1.2, 1.21])
    np.testing.assert_allclose(family.lines[1].get_xdata(), [0.6689, 0.6842, 0.6817])
    assert "Reduced run" in drawn.texts


def test_failed_runs_and_single_samples_are_shown(sample_errors, drawn, tmp_path):
    samples = sample_errors(["fno", "sfno"], seeds=[0, 1]).query("sample == 0").copy()
    samples["rel_l2"] = [0.1, np.inf, np.nan, np.nan]
    plot_violins(samples, tmp_path / "violins", compare=[], note="")
    assert {"1 of 2 failed", "2 of 2 failed"} <= drawn.texts
    assert len(drawn.figure.axes[0].collections) == 1
