"""The tables and figures of each sweep, and the settings that each reads."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

from wavecast.planning import bregman_paper
from wavecast.planning.plan import Settings, with_code
from wavecast.planning.sweeps import Setup, SweepPlan, Trial, setups_of
from wavecast.report.labels import counted
from wavecast.report.markup import BEST
from wavecast.report.sweeps.scope import Scope

TABLE, RATE_TABLE = "tables/sweeps/{sweep}", "tables/sweeps/learning_rates/{sweep}"
FIGURE = "figures/sweeps/{sweep}_{figure}"


class SweepReport:
    def __init__(self, plan: SweepPlan, name: str):
        self.plan, self.name, self.sweep = plan, name, plan.sweeps[name]
        self.title = self.sweep.title or name
        self.data = [plan.data(fields) for fields in self.sweep.datasets]
        datasets = {data.name: bregman_paper.paper_dataset(data) for data in self.data}
        models = {entry: bregman_paper.paper_model(plan, entry) for entry in self.sweep.models}
        self.paper_datasets, self.paper_models = (
            {ours: theirs for ours, theirs in names.items() if theirs}
            for names in (datasets, models)
        )

    @cached_property
    def scope(self) -> Scope:
        sweep, notes = self.sweep, [note_on(self.plan, setups_of(self.sweep))]
        others = [name for name in sweep.datasets if name not in self.paper_datasets]
        if sweep.published and others:
            notes += [f"No published values for {', '.join(others)}: not the paper's settings."]
        return Scope(
            datasets=sweep.datasets,
            models=sweep.models,
            architectures=[self.plan.config.architecture(entry) for entry in sweep.models],
            depths=sorted(sweep.depths),
            seeds=self.plan.seeds,
            note=" ".join(notes),
            table=sweep.published,
            paper_datasets=self.paper_datasets,
            paper_models=self.paper_models,
            other_grids=[d.name for d in self.data if not bregman_paper.has_papers_grid(d)],
        )

    def tables(self) -> Settings:
        shown = self.sweep.model_dump(include={"splits", "metrics"})
        return with_code("sweep_tables", scope=asdict(self.scope), **shown)

    def figures(self) -> Settings:
        return with_code(
            "sweep_figures",
            scope=asdict(self.scope),
            figures=self.sweep.figures,
            trials=[[*trial[:3], float(trial.rate)] for trial in self.weighed()],
        )

    def weighed(self) -> list[Trial]:
        """The trials whose weights a figure may show. Which are chosen is not known in advance."""
        setups = set(setups_of(self.sweep)) if "weights" in self.sweep.figures else set()
        trials = (t for data in self.data for t in self.plan.trials(data.name, self.plan.seeds[0]))
        return [trial for trial in trials if trial[:3] in setups]

    def headline(self) -> Settings:
        facts = [self.name, "test split", counted(len(self.plan.seeds), "random split")]
        facts += self.sweep.datasets if len(self.data) == 1 else []
        facts += [f"{BEST}marks the best of our models"] * (len(self.sweep.models) > 1)
        about = " · ".join(facts)
        return {"name": self.name, "title": self.title, "about": about, "scope": asdict(self.scope)}


def note_on(plan: SweepPlan, setups: Sequence[Setup]) -> str:
    """How the run is reduced, and where its data come from."""
    sharing: dict[str, list[str]] = {}
    for fields in dict.fromkeys(setup.fields for setup in setups):
        sharing.setdefault(plan.data(fields).source, []).append(fields)
    origins = "; ".join(
        f"{source} ({', '.join(names)})" if len(sharing) > 1 else source
        for source, names in sharing.items()
    )
    return f"{bregman_paper.reduction_note(plan, setups)} The data are {origins}.".lstrip()


def with_sweep_notes(settings: Settings, plan: SweepPlan) -> Settings:
    """The settings of errors.csv. A row's note covers every sweep on its data set."""
    notes = {
        fields: note_on(plan, [setup for setup in plan.splits if setup.fields == fields])
        for fields in plan.datasets
    }
    return settings | {"notes": settings["notes"] | notes}
