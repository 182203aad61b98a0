import numpy as np
import pandas as pd
import pytest

from wavecast.report.page.browser import Browser, Case, Scored, View, ranked_samples


@pytest.mark.parametrize("count", [1, 2, 7, 100])
def test_ranks_agree_with_a_count_of_better_samples(count):
    errors = pd.Series(np.random.default_rng(count).random(count), 5 + np.arange(count))
    better = {rank: (errors < errors[at]).sum() for rank, at in ranked_samples(errors).items()}
    assert better == {"best": 0, "median": (count - 1) // 2, "worst": count - 1}


def test_a_failure_is_the_worst_sample():
    assert ranked_samples(pd.Series([0.2, np.nan, 0.1])) == {"best": 2, "median": 0, "worst": 1}


def test_models_that_share_a_sample_share_its_pictures():
    speed, reference, *predictions = np.random.default_rng(0).random((4, 6, 8))
    models = {
        name: Scored(0.5, {"best": Case(0, 0.5, speed, reference, prediction)})
        for name, prediction in zip("ab", predictions, strict=True)
    }
    browser = Browser()
    browser.add("e", View((70, 50), [[1, 1]], []), {"set": models}, "", "")
    assert len(browser.data()["pictures"]) == 2 + 2 * len(models)


@pytest.mark.parametrize(
    ("sources", "axis"),
    [
        ([[0, 10], [20, 10], [40, 10]], ("Source x (m)", 0, 40)),
        ([[5, 10], [5, 30]], ("Source depth (m)", 10, 30)),
        ([[0, 10], [20, 10], [90, 10]], ("Source number", 0, 2)),
        ([[5, 10]], ("Source number", 0, 0)),
    ],
)
def test_a_survey_has_metres_only_where_its_sources_are_evenly_spaced(sources, axis):
    axes = View((100, 50), sources, [[0, 30], [100, 30]]).axes()["pressure"]
    assert axes == {"across": ("Receiver x (m)", 0, 100), "down": axis}
