"""The jobs that compute an experiment's bounds, the settings that each reads, and its exhibits."""

from collections.abc import Iterator

from wavecast.arguments import choices
from wavecast.config import Config
from wavecast.planning.exhibits import Exhibit, in_folder
from wavecast.planning.origins import regions_of
from wavecast.planning.plan import Run, Settings, with_code
from wavecast.planning.reports import Report

# By stem: the title, how to read it, and its place in the paper. A table states its own limits.
MEASURED = {
    "tables/lipschitz": (
        "Lipschitz constants",
        "How much a change of the speed can change the answer. The true constant lies between the "
        "largest measured value and the upper bound.",
        "Lemma 7.5",
    ),
    "tables/wasserstein": (
        "Distances from the training law",
        "Read each matched distance against its floor. A split of a random training family is the "
        "control: its true distance is 0.",
        "§7.2",
    ),
    "figures/error_against_distance": (
        "Error against distance",
        "Each model's mean error on each test set. Left: the distance between samples, most of "
        "which can be the estimator's floor (grey; a dark line for each count of samples). Right: "
        "a lower limit of the distance between the laws, which has no floor, but is weak with few "
        "samples. Theorem 7.6 bounds the error by the distance; it does not say that the error "
        "must rise with it.",
        "Theorem 7.6",
    ),
}
THEOREMS = {
    "tables/lipschitz_constants": (
        "The theorems' constants",
        "What the trained weights give for the constants that the theorems assume.",
        "Assumptions 7.3 and 7.4",
    ),
    "tables/ood_bound": (
        "The bound on the risk out of distribution",
        "Compare each right side with the model's risk, and with that of answering zero.",
        "Theorem 7.6",
    ),
    "tables/depth_factors": (
        "Rademacher bounds",
        "How depth enters the bounds on the risk in distribution.",
        "Theorems 8.4 and 8.5",
    ),
    "figures/depth_factors": (
        "Depth factors against depth",
        "Markers are the trained networks; lines keep their constants and change the depth. With "
        "stochastic depth the factor is a mean over the surviving blocks. It still grows "
        "exponentially under the linear schedule of training, and is bounded only under a "
        "summable one. These are the paper's formulas, not bounds for the networks as they run.",
        "Remark 8.2",
    ),
}
WITHOUT_FAMILIES = ("tables/lipschitz", "tables/lipschitz_constants", "tables/depth_factors")
OF_WINDOWS = (
    "The training speeds are overlapping windows of velocity files: not independent, Gaussian or "
    "rescaled, as the theorems and the confidence limits assume, so neither is sure to hold. Each "
    "split has its own region, so its true distance is not 0."
)


class BoundJobs:
    """Attributes:
    covered: The experiment's models that the theorems are about.
    parts: The test sets whose distance from the training split is measured.
    """

    def __init__(self, report: Report):
        self.report, self.plan, self.dataset = report, report.plan, report.dataset
        self.options = self.plan.config.bounds
        self.covered = [name for name, kind in report.kinds.items() if kind.module == "fourier"]
        self.parts = [part for part in report.shown if part != "train"]

    def runs(self, seed: int | str) -> list[Run]:
        return [Run(self.dataset, model, int(seed)) for model in self.report.models]

    def lipschitz(self, seed: int | str) -> Settings:
        runs, samples_of = self.runs(seed), self.plan.config.samples_of
        return with_code(
            "lipschitz",
            runs=[
                self.plan.columns(*run) | {"training_samples": samples_of(*run[:2])["train"]}
                for run in runs
            ],
            trained_with=self.plan.digests(runs),
            data=self.plan.assemble(self.dataset, "train"),
            **self.options.model_dump(include={"points", "steps", "samples"}),
        )

    def distances(self) -> Settings:
        config = self.plan.config
        return with_code(
            "distances",
            data=self.plan.assemble(self.dataset, "train"),
            parts=[
                {"name": part, "data": self.plan.assemble(self.dataset, part)}
                for part in self.parts
            ],
            reduction=config.training_of((self.covered or self.report.models)[0]).reduction,
            task=config.datasets[self.dataset].task(),
            **self.options.model_dump(include={"samples", "delta"}),
        )

    def bounds(self) -> Settings:
        return with_code("bounds", models=self.report.models, **self._about())

    def theorems(self) -> Settings:
        if not self.covered:
            raise ValueError(
                f"The theorems cover none of the models of {self.report.name}. Add one of the "
                "paper's five to it, or ask for its lipschitz table, which has measured values."
            )
        return with_code("theorems", models=self.covered, **self._about())

    def exhibits(self, folder: str) -> list[Exhibit]:
        """What the default target makes."""
        config, name = self.plan.config, self.report.name
        if "bounds" not in config.analyses or name not in _selected(config):
            return []
        return [
            Exhibit(in_folder(stem, folder), "bounds", *about, experiment=name)
            for stem, about in (MEASURED | (THEOREMS if self.covered else {})).items()
            if config.families_of(config.experiments[name]) or stem in WITHOUT_FAMILIES
        ]

    def _about(self) -> Settings:
        caveat = OF_WINDOWS if regions_of(self.plan.config, self.dataset) else ""
        return {"delta": self.options.delta, "note": f"{self.report.reduction} {caveat}".strip()}


def faults(config: Config) -> Iterator[str]:
    for name in _selected(config):
        if name not in config.run:
            advice = choices(name, config.run)
            yield f"bounds.experiments names {name}, which is not in run. {advice}"
            continue
        experiment = config.experiments[name]
        if {*experiment.splits, *config.families_of(experiment)} == {"train"}:
            yield (
                f"experiments.{name} scores only the training split, so bounds has no distance to "
                "measure. Add test to its splits, or leave it out of bounds.experiments."
            )


def _selected(config: Config) -> list[str]:
    return config.bounds.experiments or config.run
