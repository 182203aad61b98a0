import pytest

from wavecast.planning.bounds import BoundJobs
from wavecast.planning.reports import Report

SELECTED = "analyses: [bounds]"


@pytest.fixture
def jobs(plan_of):
    return lambda *changes: BoundJobs(Report(plan_of(*changes), "helmholtz_15hz"))


def stems(jobs):
    return {exhibit.stem for exhibit in jobs.exhibits("folder/")}


def test_nothing_is_made_unless_it_is_selected(jobs):
    assert not stems(jobs())
    other = "{run: [helmholtz_15hz, helmholtz_12hz], bounds: {experiments: [helmholtz_12hz]}}"
    assert not stems(jobs(SELECTED, other))
    assert {"tables/folder/ood_bound", "tables/folder/wasserstein"} < stems(jobs(SELECTED))


def test_exhibits_need_something_to_show(jobs):
    alone = jobs(SELECTED, "experiments: {helmholtz_15hz: {models: [born], families: []}}")
    assert stems(alone) == {"tables/folder/lipschitz"}
    with pytest.raises(ValueError, match="cover none of the models"):
        alone.theorems()


def test_each_job_reads_only_its_own_settings(jobs):
    usual, surer, longer = jobs(), jobs("bounds: {delta: 0.01}"), jobs("bounds: {steps: 9}")
    assert surer.lipschitz(1) == usual.lipschitz(1) != longer.lipschitz(1)
    assert longer.distances() == usual.distances() != surer.distances()
