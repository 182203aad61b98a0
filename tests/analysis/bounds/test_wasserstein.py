from itertools import permutations

import numpy as np
import pytest
from scipy.stats import wasserstein_distance, wasserstein_distance_nd

from wavecast.analysis.bounds.norms import as_vectors
from wavecast.analysis.bounds.wasserstein import (
    distance_from_below,
    empirical_distance,
    matching,
    weak_deviation,
)


def noise(seed, count=200, shape=(1, 12, 10)):
    return np.random.default_rng(seed).normal(size=(count, *shape))


@pytest.mark.parametrize("seed", range(3))
def test_the_pairing_is_the_cheapest(seed):
    first, second = noise(seed, 2, (6, 3))
    cheapest = min(
        np.linalg.norm(first - second[list(order)], axis=1).mean()
        for order in permutations(range(6))
    )
    assert empirical_distance(first, second) == pytest.approx(cheapest)
    assert cheapest == pytest.approx(wasserstein_distance_nd(first, second))


def test_one_dimension_and_translations_have_closed_forms():
    first, second = noise(0, 2, (50, 1))
    expected = wasserstein_distance(first.ravel(), second.ravel())
    assert empirical_distance(first, second) == pytest.approx(expected)
    rows = as_vectors(1e4 + noise(1))
    assert empirical_distance(rows, as_vectors(1e4 + noise(1) + 0.3)) == pytest.approx(0.3)


def test_the_floor_is_what_the_same_law_scores():
    found = matching(as_vectors(noise(0, 300)), as_vectors(noise(1, 50)))
    assert found.samples == 50
    assert found.floor > 1  # the true distance is 0
    assert found.estimate == pytest.approx(found.floor, abs=0.02)
    assert 0 < found.floor_deviation < 0.02


@pytest.mark.parametrize(("training", "other", "count"), [(7, 100, 3), (40, 1, 1), (1, 5, 1)])
def test_the_counts_are_equal_however_few_the_samples(training, other, count):
    found = matching(as_vectors(noise(0, training)), as_vectors(noise(1, other)))
    assert found.samples == count
    assert np.isnan(found.floor) == (training == 1)


# A shift by m has W₁ = ‖m‖. A scaling by s has |s - 1| E‖x‖, and here E‖x‖ is 0.998.
@pytest.mark.parametrize(
    ("change", "distance"),
    [
        (lambda x: x + 0.4, 0.4),
        (lambda x: x + 0.4 * np.sqrt(2) * np.cos(np.arange(10) * np.pi * 0.6), 0.4),
        (lambda x: 1.5 * x, 0.499),
        (lambda x: 0.5 * x, 0.499),
    ],
)
def test_known_distances_lie_between_the_two_estimates(change, distance):
    training, other = noise(0, 600), change(noise(1))
    assert 0.88 * distance < distance_from_below(training, other) <= distance
    assert matching(as_vectors(training), as_vectors(other)).estimate > distance


def test_the_lower_limit_fails_about_as_often_as_it_says():
    small = {"count": 16, "shape": (1, 4, 4)}
    limits = [
        distance_from_below(noise(2 * seed, **small), noise(2 * seed + 1, **small), 0.1)
        for seed in range(300)
    ]
    assert 15 <= np.count_nonzero(limits) <= 45  # 30, within three standard deviations


def test_too_few_or_equal_samples_prove_nothing():
    assert distance_from_below(noise(0), 5 + noise(1, 3)) == 0
    assert distance_from_below(np.ones((8, 1, 3, 3)), np.ones((8, 1, 3, 3))) == 0
    assert distance_from_below(np.ones((8, 1, 3, 3)), np.zeros((8, 1, 3, 3))) == pytest.approx(1)


def test_weak_deviation_is_the_covariance_s_largest_root():
    rows = noise(0, 80, (5,)) * [1, 4, 2, 1, 1] + 7
    assert weak_deviation(rows) == pytest.approx(np.linalg.eigvalsh(np.cov(rows.T))[-1] ** 0.5)
    assert weak_deviation(rows[:1]) == 0


def test_unequal_samples_are_refused():
    with pytest.raises(ValueError, match="share one shape"):
        empirical_distance(np.zeros((3, 2)), np.zeros((4, 2)))
