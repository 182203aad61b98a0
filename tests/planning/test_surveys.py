import numpy as np
import pytest

from wavecast.config import ConfigError
from wavecast.planning.checks import checked_config
from wavecast.planning.reports import Report
from wavecast.planning.surveys import survey_exhibits, table_settings

RUN = "run: [survey, helmholtz_15hz]"


def test_the_default_survey_is_the_papers(raw_config):
    dataset = checked_config(raw_config(RUN)).datasets["survey"]
    np.testing.assert_allclose(dataset.sources, [(x, 10) for x in range(0, 1261, 20)])
    np.testing.assert_allclose(dataset.receiver_positions, [(x, 30) for x in range(0, 1271, 10)])


def test_only_surveys_get_the_survey_exhibits(plan_of):
    plan = plan_of(RUN)
    stems = [each.stem for each in survey_exhibits(Report(plan, "survey"), "survey/")]
    assert stems == ["figures/survey/surveys_test", "tables/survey/surveys"]
    assert list(survey_exhibits(Report(plan, "helmholtz_15hz"), "")) == []
    with pytest.raises(ValueError, match="15hz has no line of receivers"):
        table_settings(Report(plan, "helmholtz_15hz"))


@pytest.mark.parametrize(
    ("change", "number"),
    [
        ("{models: {my: {model: hyperneural}}, experiments: {survey: {models: [my]}}}", "Fig. 16"),
        ("experiments: {survey: {models: [born]}}", ""),
        ("datasets: {survey: {frequency: 9}}", ""),
    ],
)
def test_a_figure_is_the_papers_by_its_settings(plan_of, change, number):
    figure, _ = survey_exhibits(Report(plan_of(RUN, change), "survey"), "")
    assert figure.paper == number


def test_the_real_part_and_a_surveys_network_grid_solve_nothing_again(plan_of):
    before = plan_of(RUN)
    for change in ("real_part: true", "wavefield_grid: [32, 32]"):
        after = plan_of(RUN, f"datasets: {{survey: {{{change}}}}}")
        assert after.solve("survey", "train") == before.solve("survey", "train")
        assert after.train("survey", "hyperneural", 1) != before.train("survey", "hyperneural", 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("datasets: {survey: {receivers: {cuont: 3}}}", r"survey.receivers .* a line is written"),
        ("datasets: {survey: {sources: {count: 1}}}", "survey.sources.count is 1"),
        ("datasets: {survey: {sources: {x: [50, 20]}}}", "first x must be below its last"),
        ("datasets: {survey: {receivers: {z: 0}}}", "survey.receivers.z is 0"),
        ("datasets: {survey: {receivers: {z: 2000}}}", r"survey.receivers\[0\] .* outside"),
        ("datasets: {survey: {receivers: {x: [0, 600]}}}", "within its receivers' span"),
        ("datasets: {survey: {sources: [[20, 10], [40, 20]]}}", "sources must be at one depth"),
        ("datasets: {15hz: {real_part: true}}", "15hz.amplitude .* needs a real one"),
        ("experiments: {survey: {models: [fno]}}", "fno cannot learn a survey"),
        ("experiments: {helmholtz_15hz: {models: [hyperneural]}}", "which has no receivers"),
    ],
)
def test_a_survey_that_cannot_run_is_refused(raw_config, change, message):
    with pytest.raises(ConfigError, match=message):
        checked_config(raw_config(RUN, change))
