"""The logarithms against the printed formulas, written out plainly."""

from dataclasses import replace
from itertools import product
from math import log, prod, sqrt

import pytest

from wavecast.analysis.bounds import theorems
from wavecast.analysis.bounds.theorems import Constants, log10_depth_factor, log10_lemma_7_5

FNO = Constants(
    has_skip=False,
    has_mlp=False,
    survival=[1.0] * 4,
    c_w=2.0,
    c_k=3.0,
    c_sigma=1.5,
    c_d=8,
    c_alpha=0.7,
    c_beta=11.0,
)
SKIPPING = replace(FNO, has_skip=True, has_mlp=True)


def equation_37(z, xs):
    """The product, and the whole depth factor, for one draw of the blocks."""
    mlp, kernel = 2.0**2 * 1.5, 3.0 * 1.5
    gain = prod((z + x * mlp) * (z + x * kernel) for x in xs)
    terms = sum(x * mlp / (z + x * mlp) + x / (z + x * kernel) for x in xs)
    return gain, (len(xs) - 1) ** (1 / 5) * terms * gain


def test_the_standard_class():
    assert 10 ** log10_lemma_7_5(FNO) == pytest.approx(5**4 * 1.5**3)
    assert 10 ** log10_depth_factor(FNO) == pytest.approx(3 ** (6 / 5) * 7.5**3)


@pytest.mark.parametrize("z", [0, 1])
def test_the_sequential_class(z):
    constants = replace(SKIPPING, has_skip=bool(z))
    found = 10 ** log10_lemma_7_5(constants), 10 ** log10_depth_factor(constants)
    assert found == pytest.approx(equation_37(z, [1] * 4))


def test_stochastic_depth_gives_the_mean_over_every_draw():
    survival, gain, factor = [1, 0.8, 0.5, 0.1], 0, 0
    for xs in product([0, 1], repeat=4):
        chance = prod(p if x else 1 - p for p, x in zip(survival, xs, strict=True))
        gain += chance * equation_37(1, xs)[0]
        factor += chance * equation_37(1, xs)[1]
    assert 10 ** log10_lemma_7_5(SKIPPING.surviving(survival)) == pytest.approx(gain)
    assert 10 ** log10_depth_factor(SKIPPING.surviving(survival)) == pytest.approx(factor)


def test_only_the_summable_schedule_is_bounded_in_depth():
    def factors(schedule):
        return [log10_depth_factor(SKIPPING.surviving(schedule(n))) for n in (100, 1000, 10_000)]

    summable = factors(theorems.summable_survival)
    assert summable == sorted(summable, reverse=True)
    linear = factors(lambda blocks: theorems.linear_survival(blocks, 0.7))
    assert linear[2] == pytest.approx(10 * linear[1], rel=0.01)
    assert linear[2] > 10_000


@pytest.mark.parametrize(
    ("constants", "reach", "size"), [(FNO, 8, 8 ** (12 / 5)), (SKIPPING, 16, 8 ** (24 / 5))]
)
def test_the_corollaries(constants, reach, size):
    gamma = 4 * (1.5**0.4 + 1.5**-0.6) * 4**0.4 * reach * 0.7 * 11 * size * 3.0
    assert 10 ** theorems.log10_gamma(constants, 3.0) == pytest.approx(gamma)
    # So many samples that neither the risk nor the complexity hides the other.
    for samples in (100, 10**90):
        complexity = 2 * gamma * 10 ** log10_depth_factor(constants) * samples**-0.2
        deviation = (10 ** log10_lemma_7_5(constants) * 3.0 + 0.5) * sqrt(2 * log(20) / samples)
        found = theorems.log10_corollary(
            constants, risk=0.1, samples=samples, c_a=3.0, r_u=0.5, delta=0.1
        )
        assert 10**found == pytest.approx(0.1 + complexity + deviation, rel=1e-10)


@pytest.mark.parametrize(("log10_lipschitz", "factor"), [(-3, 1), (2, 100)])
def test_theorem_7_6(log10_lipschitz, factor):
    sampling = theorems.sampling_term(3.0, 400, delta=0.05)
    assert sampling == pytest.approx(3 * sqrt(2 * log(20)) / 20)
    found = theorems.log10_theorem_7_6(log10_lipschitz, risk=0.1, distance=0.2, sampling=0.3)
    assert 10**found == pytest.approx(sqrt(2) * factor * 0.6)
