"""The tables and figures of each experiment, and the settings that each reads."""

from wavecast.planning.paper import is_the_papers, reduction_note
from wavecast.planning.plan import Plan, Run, Settings, with_code
from wavecast.report.published import table_name

SUMMARY = "ood"


class Report:
    """Attributes:
    shown: The test sets with a table and figures of their own.
    tables, views: The test sets in each table, and in each violin plot, by its name.
    """

    def __init__(self, plan: Plan, name: str):
        self.plan, experiment = plan, plan.config.experiments[name]
        self.dataset, self.models = experiment.dataset, experiment.models
        self.seeds = sorted(experiment.seeds)
        self.runs = [Run(self.dataset, model, seed) for model in self.models for seed in self.seeds]
        self.note = reduction_note(plan.config, experiment)
        splits = ["test"] if "test" in experiment.splits else experiment.splits
        self.shown = [*splits, *plan.config.families_of(experiment)]
        self.tables = {SUMMARY: self.shown} | {table_name(part): [part] for part in self.shown}
        self.views = {"test": list(splits), SUMMARY: self.shown}

    def table(self, name: str) -> Settings:
        return with_code("table", summary=name == SUMMARY, **self._about(self.tables[name]))

    def violins(self, view: str) -> Settings:
        return with_code("violins", **self._about(self.views[view]))

    def curves(self) -> Settings:
        return with_code(
            "curves", runs=[self.plan.columns(*run) for run in self.runs], note=self.note
        )

    def wavefields(self, part: str) -> Settings:
        return with_code("wavefields", test_set=part, models=self.models, note=self.note)

    def _about(self, parts: list[str]) -> Settings:
        compare = [part for part in parts if is_the_papers(self.plan.config, self.dataset, part)]
        return {"models": self.models, "compare": compare, "note": self.note}


def reports_of(plan: Plan) -> dict[str, Report]:
    """Each experiment's report by its folder. The first is the headline, and has none."""
    return {
        f"{name}/" if place else "": Report(plan, name)
        for place, name in enumerate(plan.config.run)
    }


def study_errors(reports: dict[str, Report]) -> Settings:
    notes = dict.fromkeys(report.note for report in reports.values() if report.note)
    return with_code("errors", note=" ".join(notes))
