import copy

import numpy as np
import pytest

from wavecast import Estimate, Observations, invert, load, sample_speeds, solve


@pytest.mark.parametrize(
    ("effort", "share"),
    [
        ({"method": "lbfgs", "iterations": 40, "members": 2}, 0.3),
        ({"method": "kalman", "iterations": 6, "members": 120}, 0.5),
    ],
)
def test_a_speed_is_recovered_from_a_constant_start(small_survey, law, effort, share):
    estimate = invert(small_survey, **law, **effort)
    before, after, spread = estimate.scores()
    assert before == pytest.approx(np.sqrt(np.mean((small_survey.truth - 3250) ** 2)))
    assert after < share * before
    assert after / 5 < spread < before
    assert list(dict.fromkeys(estimate.history[:, 1])) == [4, 12]
    solved = solve(estimate.speed, **small_survey.geometry, frequency=12)
    observed = small_survey.pressure[1]
    misfit = np.linalg.norm(solved - observed) / np.linalg.norm(observed)
    assert estimate.misfits[1] == pytest.approx(misfit, abs=2e-3)


def test_the_truth_takes_no_part_and_an_estimate_survives_its_file(small_survey, law, tmp_path):
    blind = copy.copy(small_survey)
    blind.truth = None
    seen, unseen = (invert(data, **law, iterations=3, members=1) for data in (small_survey, blind))
    np.testing.assert_array_equal(seen.speed, unseen.speed)
    for estimate in (seen, unseen):
        estimate.save(tmp_path / "estimate.npz")
        np.testing.assert_equal(vars(Estimate.load(tmp_path / "estimate.npz")), vars(estimate))
    assert np.isnan(unseen.scores()).all()


def test_born_inverts_at_the_frequencies_that_it_takes():
    data = Observations.simulate(
        sample_speeds(1, shape=(33, 33), speed_range=(2800, 3700), smoothness=3)[0],
        spacing=1270 / 32,
        frequencies=[3, 7],
        sources=[(400, 100), (900, 100)],
        receivers=[(x, 1000) for x in range(100, 1200, 100)],
        tolerance=1e-3,
    )
    estimate = invert(data, forward=load("born"), iterations=8, members=1)
    assert (estimate.forward, estimate.frequencies.tolist()) == ("born", [7])
    start = solve(np.full((33, 33), 3250), **data.geometry, frequency=7)
    at_start = np.linalg.norm(start - data.pressure[1]) / np.linalg.norm(data.pressure[1])
    assert estimate.misfits[0] < at_start / 3
    with pytest.raises(ValueError, match="born cannot predict this survey: frequency is 3 Hz"):
        invert(data, forward="born", frequencies=[3, 7])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": "bfgs"}, "Did you mean lbfgs"),
        ({"frequencies": [5]}, "for 4, 12 Hz, and not for 5"),
        ({"start": 3.25}, "In start, .* km/s"),
        ({"start": np.full((21, 17), 3000)}, r"start has shape \(21, 17\)"),
        ({"method": "kalman", "members": 2}, "members is 2"),
        ({"method": "kalman", "members": 10**7}, "too large for memory"),
        ({"iterations": 0}, "iterations is 0"),
        ({"speed_range": (5000, 1500)}, "speed_range must rise"),
        ({"forward": "born"}, "born cannot predict this survey"),
    ],
)
def test_bad_arguments_are_named(small_survey, change, message):
    with pytest.raises(ValueError, match=message):
        invert(small_survey, **change)
