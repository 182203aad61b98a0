import numpy as np
import pytest

from wavecast.fields import embedding
from wavecast.fields.speeds import embedding_for
from wavecast.report.published import TABLES


def assert_implies(variogram, *settings):
    covariance = embedding_for(*settings).implied_covariance()
    assert covariance[0, 0] == pytest.approx(1, rel=5e-3)
    np.testing.assert_allclose(covariance[0, 0] - covariance, variogram(*settings), rtol=5e-3)


@pytest.mark.parametrize("convention", ["published", "equation_14"])
@pytest.mark.parametrize("name", TABLES)
def test_every_family_has_the_right_variogram_at_every_lag(name, convention, bessel_variogram):
    family = TABLES[name]
    assert_implies(bessel_variogram, (128, 128), family.lengths, family.smoothness, convention)


@pytest.mark.parametrize("seed", range(40))
def test_any_grid_lengths_and_smoothness_have_the_right_variogram(seed, bessel_variogram):
    rng = np.random.default_rng(seed)
    shape = (2 ** rng.uniform(1, 7, 2)).astype(int)
    lengths, smoothness = 10 ** rng.uniform(-2.5, 0.7, 2), 10 ** rng.uniform(-2, 1.3)
    assert_implies(bessel_variogram, shape, lengths, smoothness, "published")


def test_a_grid_with_many_blocks_has_the_right_variogram(bessel_variogram):
    assert_implies(bessel_variogram, (300, 700), (0.25, 0.75), 3.5, "published")


def test_too_little_padding_is_caught_then_widened(monkeypatch, bessel_variogram):
    embedding.embed.cache_clear()
    settings = (20, 30), (0.4, 0.4), 2.0, "published"
    monkeypatch.setattr(embedding, "AIMED_ERRORS", (0.3,))
    with pytest.raises(ValueError, match="no embedding gives their variogram"):
        embedding_for(*settings)
    monkeypatch.setattr(embedding, "AIMED_ERRORS", (0.3, 1e-3))
    assert_implies(bessel_variogram, *settings)


@pytest.mark.parametrize(
    ("lengths", "smoothness", "reason"),
    [
        ((127.0, 127.0), 1.0, "torus"),
        ((1e4, 0.1), 3.5, "rounding"),
        ((1e300, 1e300), 0.001, "rounding"),
        ((40.0, 40.0), 100.0, "Fourier modes"),
    ],
)
def test_unaffordable_lengths_are_refused(lengths, smoothness, reason):
    with pytest.raises(ValueError, match=f"{reason}.*not metres"):
        embedding_for((128, 128), lengths, smoothness, "published")
