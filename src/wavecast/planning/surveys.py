"""The tables and figures of the experiments on surveys, and the settings that each reads."""

from collections.abc import Iterator

from wavecast.planning.exhibits import Exhibit
from wavecast.planning.paper import problem_of
from wavecast.planning.plan import Settings, with_code
from wavecast.planning.reports import Report
from wavecast.report.labels import set_label

# The samples that are solved again, for sources between the trained ones.
OFF_GRID_SAMPLES = 100
FIGURE = (
    "The set's first samples, not chosen ones, for the first seed. A row of a picture is a source "
    "and a column a receiver. The solver's pressure and each prediction (real parts) lie over the "
    "wave speed and the size of each error. The direct wave on the diagonal saturates, so that far "
    "offsets show. On the speed, the solid line is the sources and the dashed one the receivers."
)
TABLE = (
    "The direct wave beside each source is most of a survey's norm, and flatters every model: the "
    "far offsets are the harder test, where answering zero scores 1. The last two columns ask "
    "whether a model is as good at sources that it never saw."
)


def figure_settings(report: Report, part: str) -> Settings:
    _require_survey(report)
    return with_code(
        "survey_figure",
        test_set=part,
        models=report.ordered_models,
        real_part=report.data.real_part,
        note=report.note,
    )


def table_settings(report: Report) -> Settings:
    _require_survey(report)
    plan, part = report.plan, report.shown[0]
    return with_code(
        "survey_table",
        test_set=part,
        data=plan.assemble(report.dataset, part),
        models=report.models,
        runs=[plan.columns(*run) for run in report.runs],
        trained_with=plan.digests(report.runs),
        samples=OFF_GRID_SAMPLES,
        note=report.note,
    )


def survey_exhibits(report: Report, folder: str) -> Iterator[Exhibit]:
    if not report.data.receivers:
        return
    config = report.plan.config
    is_the_papers = problem_of(config, report.dataset) == "survey" and any(
        config.architecture(name) == "hyperneural" for name in report.models
    )
    for part in report.shown:
        paper = "Fig. 16" if part == "test" and is_the_papers else ""
        stem, title = f"figures/{folder}surveys_{part}", f"Surveys: {set_label(part)}"
        yield Exhibit(stem, "surveys", title, FIGURE, paper, report.name)
    title = "Surveys: far offsets and new sources"
    yield Exhibit(f"tables/{folder}surveys", "surveys", title, TABLE, "", report.name)


def _require_survey(report: Report) -> None:
    if not report.data.receivers:
        raise ValueError(f"{report.dataset} has no line of receivers, so it holds no surveys.")
