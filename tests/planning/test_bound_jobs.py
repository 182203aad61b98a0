import pytest

from wavecast.config import parse_config
from wavecast.planning.bounds import BoundJobs, faults
from wavecast.planning.plan import Plan
from wavecast.planning.reports import Report

SELECTED = "analyses: [bounds]"


@pytest.fixture
def jobs(raw_config):
    def under(*changes):
        return BoundJobs(Report(Plan(parse_config(raw_config(*changes))), "helmholtz_15hz"))

    return under


def stems(jobs):
    return {exhibit.stem for exhibit in jobs.exhibits("folder/")}


def test_nothing_is_made_unless_it_is_selected(jobs):
    assert not stems(jobs())
    assert not stems(jobs(SELECTED, "bounds: {experiments: [helmholtz_12hz]}"))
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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("bounds: {experiments: [helmholtz_15]}", "helmholtz_15, which is not in run"),
        ("experiments: {helmholtz_15hz: {splits: [train], families: []}}", "only the training"),
    ],
)
def test_faults_count_only_when_bounds_are_selected(raw_config, change, message):
    (fault,) = faults(parse_config(raw_config(SELECTED, change)))
    assert message in fault
    assert not list(faults(parse_config(raw_config(change))))
