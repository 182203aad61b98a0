"""The tables and figures of each experiment, and the settings that each reads."""

from math import ceil

from wavecast.models import MODELS, model_named, sees_full_speed
from wavecast.planning.fairness import fairness_note
from wavecast.planning.origins import origins_note
from wavecast.planning.paper import activation_of, is_the_papers, reduction_note
from wavecast.planning.plan import Plan, Run, Settings, with_code
from wavecast.planning.scoring import scoring_folder
from wavecast.report.labels import FAMILIES, ordered_entries, ordered_sets
from wavecast.report.published import table_name

SUMMARY = "ood"
REAL_PART = "Errors are those of the real part alone."


class Report:
    """Attributes:
    outputs: The kinds of table and figure that the default target makes.
    scored_in: The subfolder of its evaluations.
    activations: Those of the entries that are built as the paper's are.
    shown: The test sets with a table and figures of their own.
    tables, views: The test sets in each table, and in each violin plot, by its name.
    groups: The panel of the cost figure that each test set counts towards.
    estimating: The models that estimate their own error, which takes the whole speed.
    """

    def __init__(self, plan: Plan, name: str):
        self.plan, experiment = plan, plan.config.experiments[name]
        self.name, self.dataset, self.models = name, experiment.dataset, experiment.models
        self.data = plan.config.datasets[self.dataset]
        # A survey has no wavefield, and the rules of surveys draw what it has.
        self.outputs = [
            k for k in experiment.outputs if k != "wavefields" or not self.data.receivers
        ]
        self.scored_in = scoring_folder(plan.config, name)
        activations = {model: activation_of(plan.config, model) for model in self.models}
        self.activations = {model: each for model, each in activations.items() if each}
        self.ordered_models = ordered_entries(
            {name: plan.config.architecture(name) for name in self.models}
        )
        self.seeds = sorted(experiment.seeds)
        self.runs = [Run(self.dataset, model, seed) for model in self.models for seed in self.seeds]
        self.reduction = reduction_note(plan.config, experiment)
        fairness = fairness_note(plan.config, self.dataset, self.models)
        origins = origins_note(plan.config, self.dataset, self.models)
        self.note = _joined([self.reduction, origins, fairness, REAL_PART * self.data.real_part])
        splits = ["test"] if "test" in experiment.splits else experiment.splits
        self.shown = [*splits, *plan.config.families_of(experiment)]
        self.tables = {SUMMARY: self.shown} | {
            experiment.test_table if part == "test" else table_name(part): [part]
            for part in self.shown
        }
        self.views = {"test": list(splits), SUMMARY: self.shown}
        held_out = ordered_sets(splits)[-1]
        self.groups = {held_out: held_out} | dict.fromkeys(self.shown[len(splits) :], FAMILIES)
        self.timed = [run for run in self.runs if run.seed == self.seeds[0]]
        self.kinds = {name: model_named(plan.config.architecture(name)) for name in self.models}
        self.estimating = [
            name
            for name, kind in self.kinds.items()
            if kind.estimates_error
            and sees_full_speed(plan.config.architecture(name), **plan.config.models[name].settings)
        ]

    def table(self, name: str) -> Settings:
        return with_code("table", summary=name == SUMMARY, **self._about(self.tables[name]))

    def violins(self, view: str) -> Settings:
        return with_code("violins", **self._about(self.views[view]))

    def curves(self) -> Settings:
        return with_code(
            "curves", runs=[self.plan.columns(*run) for run in self.runs], note=self.note
        )

    def wavefields(self, part: str, imaginary: bool = False) -> Settings:
        if self.data.receivers:
            raise ValueError(f"{self.dataset} is a survey, which stores no wavefields to draw.")
        if imaginary and self.data.real_part:
            raise ValueError(f"{self.dataset} has real_part, so no model gives an imaginary part.")
        return with_code(
            "wavefields",
            test_set=part,
            models=self.ordered_models,
            imaginary=imaginary,
            real_part=self.data.real_part,
            note=self.note,
        )

    def timing(self) -> Settings:
        config, groups = self.plan.config, list(self.groups.values())
        return with_code(
            "timing",
            parts=[
                {
                    "group": group,
                    "samples": ceil(config.timing.samples / groups.count(group)),
                    "data": self.plan.assemble(self.dataset, part),
                }
                for part, group in self.groups.items()
            ],
            runs=[config.model_columns(run.model) for run in self.timed],
            trained_with=self.plan.digests(self.timed),
            solver=config.solver.model_dump(),
            real_part=self.data.real_part,
            rounds=config.timing.rounds,
            tolerances=sorted(config.timing.tolerances, reverse=True),
        )

    def costs(self) -> Settings:
        config = self.plan.config
        informed = [name for name, kind in self.kinds.items() if kind.knows_equation]
        return with_code(
            "costs",
            models=self.models,
            runs=[
                config.model_columns(run.model) | {"samples": config.samples_of(*run[:2])}
                for run in self.runs
            ],
            groups=self.groups,
            # A model's variants are judged only in its absence.
            judged=[name for name in informed if name in MODELS] or informed,
            note=self.note,
        )

    def estimates(self) -> Settings:
        return with_code("estimates", models=self.estimating, note=self.reduction)

    def _about(self, parts: list[str]) -> Settings:
        compare = [part for part in parts if is_the_papers(self.plan.config, self.dataset, part)]
        return {
            "models": self.models,
            "compare": compare,
            "activations": self.activations,
            "note": self.note,
        }


def reports_of(plan: Plan) -> dict[str, Report]:
    """Each experiment's report by its folder. The first is the headline, and has none."""
    return {
        f"{name}/" if place else "": Report(plan, name)
        for place, name in enumerate(plan.config.run)
    }


def study_errors(reports: dict[str, Report]) -> Settings:
    """All experiments' models meet in this table. Each row has the note of its data set."""
    sharing: dict[str, list[Report]] = {}
    for report in reports.values():
        sharing.setdefault(report.dataset, []).append(report)
    return with_code("errors", notes={name: _shared_note(each) for name, each in sharing.items()})


def _shared_note(reports: list[Report]) -> str:
    """For experiments on one data set. They are named only if they are reduced differently."""
    names: dict[str, list[str]] = {}
    for report in reports:
        names.setdefault(report.reduction, []).append(report.name)
    notes = [f"{', '.join(names[cut])}: {cut}" if len(names) > 1 else cut for cut in names if cut]
    first, models = reports[0], dict.fromkeys(name for each in reports for name in each.models)
    fairness = fairness_note(first.plan.config, first.dataset, list(models))
    origins = origins_note(first.plan.config, first.dataset, list(models))
    return _joined([*notes, origins, fairness, REAL_PART * first.data.real_part])


def _joined(notes: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, notes)))
