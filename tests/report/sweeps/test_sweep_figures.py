import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy import stats

from wavecast.models import build_model
from wavecast.report.sweeps.figures.softplus import penalty, softplus
from wavecast.report.sweeps.weights import kernel_distribution


@pytest.fixture
def figure_of(made_up, drawn):
    """One figure of the small preset's sweep, and the texts on it."""

    def draw(kind, *changes, **options):
        made_up(f"sweeps: {{mine: {{figures: [{kind}]}}}}", *changes, **options).draw()
        return drawn.figure, drawn.texts

    return draw


def curves(axes, style):
    lines = [line for line in axes.lines if line.get_linestyle() == style]
    return np.array([line.get_ydata() for line in lines], float)


def test_depth_has_our_means_the_papers_and_a_cross_for_a_diverged_split(figure_of):
    figure, texts = figure_of("depth", diverged=lambda t: t[1:3] == ("bfno", 16) and t.seed == 1)
    (axes,) = figure.axes
    np.testing.assert_allclose(curves(axes, "-"), [[0.095, 0.335], [0.115, np.nan]])
    np.testing.assert_allclose(curves(axes, "--"), [[0.055, 0.065], [0.054, 0.035]])
    assert [list(line.get_xdata()) for line in axes.lines if line.get_marker() == "x"] == [[16]]
    assert {"Paper, Table 3", "Diverged or failed"} <= texts


def test_a_rollout_has_no_mean_over_only_the_splits_that_survived(figure_of):
    change = "sweeps: {mine: {datasets: [burgers_1d_steps, burgers_1d_nu1e-3], depths: [4]}}"
    figure, texts = figure_of(
        "rollout", change, diverged=lambda t: (t.model, t.seed) == ("bfno", 1)
    )
    expected = [0.095 * np.arange(1, 9), np.full(8, np.nan)]
    np.testing.assert_allclose(curves(figure.axes[0], "-"), expected)
    assert any(text.startswith("No rollout") for text in texts)


@pytest.mark.parametrize("more", ["", "resfno"])
def test_samples_show_each_model_at_its_best_depth_on_validation(figure_of, more):
    change = f"{{datasets: [darcy_2d, burgers_1d_nu1e-3], models: [fno_plain, bfno, {more}]}}"
    figure, texts = figure_of(
        "samples", f"sweeps: {{mine: {change}}}", diverged=lambda t: t.model == "resfno"
    )
    assert {"Plain FNO, depth 4", "BFNO, depth 16"} <= texts
    assert ({"ResFNO: diverged", "ResFNO\ndiverged"} <= texts) == bool(more)
    # The made-up target peaks at 2, and a prediction is 1 + its error times that.
    np.testing.assert_allclose(curves(figure.axes[2], "-").max(1), [2 * 0.09, 2 * 0.035])
    peaks = {
        axes.get_title(): axes.images[0].get_array().max() for axes in figure.axes if axes.images
    }
    assert peaks["BFNO\ndepth 16"] == pytest.approx(1.035)
    assert peaks["Plain FNO\nerror"] == pytest.approx(0.09)


def test_weights_are_the_chosen_trials_and_follow_their_fits(figure_of):
    figure, texts = figure_of("weights", diverged=lambda t: t.depth == 16)
    for axes, fit in zip(figure.axes, ("--", ":"), strict=True):
        line, (law,) = axes.lines[0], (each for each in axes.lines if each.get_linestyle() == fit)
        z, density = line.get_xydata()[abs(line.get_xdata()) < 1.5].T
        # Each of these bins holds over 300 of the 20,000 draws.
        np.testing.assert_allclose(density, np.interp(z, *law.get_data()), rtol=0.2)
    assert "Depth 16: diverged" in texts
    assert not any("$" in text for text in texts)


def test_moments_pool_the_kernels_alone_less_exact_zeros(tmp_path):
    rng, file = np.random.default_rng(0), tmp_path / "model.safetensors"
    parts = [100 + rng.laplace(size=500), 100 + 3 * rng.normal(size=900)]
    tensors = {"a.K_real": parts[0], "b.K": np.append(parts[1], [0] * 50), "a.W.weight": np.ones(9)}
    save_file(tensors, file)
    found, pooled = kernel_distribution(file), np.concatenate(parts)
    assert found[:2] == pytest.approx((pooled.std(), stats.kurtosis(pooled)))
    assert found.density.sum() * np.diff(found.centres)[0] == pytest.approx(1)
    save_file({"a.K": np.zeros(5)}, file)
    assert kernel_distribution(file) is None


@pytest.mark.parametrize("name", ["fno_plain", "wno", "ffno"])
def test_every_kind_of_kernel_is_found(tmp_path, name):
    weights = build_model(name, width=4, depth=1).state_dict()
    save_file({key: value.numpy() for key, value in weights.items()}, tmp_path / "model")
    assert kernel_distribution(tmp_path / "model").deviation > 0


@pytest.mark.parametrize("beta", [1, 5])
def test_softplus_is_the_proximity_operator_of_the_penalty(beta):
    t, s = np.linspace(0, 4, 40_001), np.linspace(-2, 2, 9)
    minimisers = t[(penalty(t, beta) + (t - s[:, None]) ** 2 / 2).argmin(1)]
    np.testing.assert_allclose(softplus(s, beta), minimisers, atol=1e-4)  # the search's step


def test_a_users_own_network_has_no_weights_drawn(figure_of):
    change = "{models: {own: {model: 'torch.nn:Identity'}}, sweeps: {mine: {models: [own]}}}"
    _, texts = figure_of("weights", change)
    assert "A network of your own: its kernels are unknown" in texts
    assert not any(text.startswith("Depth") for text in texts)
