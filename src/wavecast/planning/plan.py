"""What a config selects, and just the settings that each job reads."""

from typing import Any, NamedTuple

from wavecast.config import Config
from wavecast.datasets.shards import shard_names, shard_samples
from wavecast.digests import code_digest, settings_digest
from wavecast.models import MODELS, model_depth, model_settings

type Settings = dict[str, Any]

# The stream of every out-of-distribution family, which no split shares.
OOD_STREAM = "ood"


class Run(NamedTuple):
    dataset: str
    model: str  # an entry of the config's `models`
    seed: int


class Evaluation(NamedTuple):
    """One job scores all the models of a seed, because starting torch costs more than a family."""

    dataset: str
    seed: int
    part: str


def with_code(stage: str, **settings: Any) -> Settings:
    return {**settings, "code": code_digest(f"wavecast.stages.{stage}")}


class Plan:
    """A *part* of a data set is one of its splits, or its samples of one family."""

    def __init__(self, config: Config):
        self.config = config
        self.runs: list[Run] = []
        self.evaluations: dict[Evaluation, list[str]] = {}  # and the models that each scores
        for experiment in (config.experiments[name] for name in config.run):
            for seed in experiment.seeds:
                self.runs += [Run(experiment.dataset, model, seed) for model in experiment.models]
                for part in (*experiment.splits, *config.families_of(experiment)):
                    key = Evaluation(experiment.dataset, seed, part)
                    self.evaluations[key] = sorted(
                        {*self.evaluations.get(key, []), *experiment.models}
                    )
        self.runs = list(dict.fromkeys(self.runs))

    def parts(self) -> list[tuple[str, str]]:
        """Each (data set, part) that is trained or scored on."""
        trained = {(run.dataset, part) for run in self.runs for part in ("train", "validation")}
        return sorted(trained | {(job.dataset, job.part) for job in self.evaluations})

    def count(self, dataset: str, part: str) -> int:
        samples = self.config.datasets[dataset].samples
        return samples.per_family if part in self.config.families else getattr(samples, part)

    def shards(self, dataset: str, part: str) -> list[str]:
        return shard_names(self.count(dataset, part), self.config.compute.shard_size)

    def stream(self, dataset: str, part: str) -> Settings:
        """What names a part's speeds. Parts that agree in it share their shards of speeds."""
        entry = self.config.datasets[dataset]
        family, split = (part, OOD_STREAM) if part in self.config.families else (entry.family, part)
        return {
            "family": family,
            "split": split,
            "nz": entry.speed_grid[0],
            "nx": entry.speed_grid[1],
        }

    def speeds(self, family: str, split: str, nz: int | str, nx: int | str) -> Settings:
        families = self.config.families if split == OOD_STREAM else self.config.training_families
        law = families[family].model_dump(mode="json") | self.config.speeds.model_dump()
        return with_code(
            "speeds", law=law | {"shape": [int(nz), int(nx)], "stream": [family, split]}
        )

    def solve(self, dataset: str, part: str) -> Settings:
        return with_code(
            "solve",
            speeds=self.speeds(**self.stream(dataset, part)),
            survey=self.config.datasets[dataset].survey(),
            solver=self.config.solver.model_dump(),
        )

    def assemble(self, dataset: str, part: str) -> Settings:
        return with_code(
            "assemble", solve=self.solve(dataset, part), count=self.count(dataset, part)
        )

    def train(self, dataset: str, model: str, seed: int | str) -> Settings:
        architecture = self.config.architecture(model)
        recipe = self.config.training_of(model).model_dump() | {"seed": int(seed)}
        return with_code(
            "train",
            model=architecture,
            model_code=code_digest(f"wavecast.models.{MODELS[architecture].module}"),
            # With the defaults filled in, so that spelling one out reruns nothing.
            settings=model_settings(architecture, **self.config.models[model].settings),
            reduction=recipe.pop("reduction"),
            task=self.config.datasets[dataset].task(),
            recipe=recipe,
            data={part: self.assemble(dataset, part) for part in ("train", "validation")},
        )

    def evaluate(self, dataset: str, seed: int | str, part: str) -> Settings:
        runs = [Run(dataset, model, int(seed)) for model in self.scored(dataset, seed, part)]
        return with_code(
            "evaluate",
            runs=[self.columns(*run) for run in runs],
            trained_with=self.digests(runs),
            test_set=part,
            data=self.assemble(dataset, part),
        )

    def best(self, dataset: str, model: str) -> Settings:
        seeds = sorted(
            job.seed
            for job, models in self.evaluations.items()
            if (job.dataset, job.part) == (dataset, "validation") and model in models
        )
        if not seeds:
            raise ValueError(
                f"No experiment scores {model} on the validation split of {dataset}, so it has no "
                "best seed. Add it to an experiment's models, and validation to its splits."
            )
        return with_code("best", model=model, seeds=seeds)

    def digests(self, runs: list[Run]) -> list[str]:
        """Of each run's settings, data and code."""
        return [settings_digest(self.train(*run)) for run in runs]

    def priority(self, dataset: str, model: str) -> int:
        """Training starts before other jobs, in the order of the experiments' `models`."""
        order = list(dict.fromkeys(run[:2] for run in self.runs))
        return len(order) - order.index((dataset, model)) if (dataset, model) in order else 0

    def columns(self, dataset: str, model: str, seed: int | str) -> Settings:
        """What identifies a run in tables."""
        architecture = self.config.architecture(model)
        return {
            "dataset": dataset,
            "model": architecture,
            "variant": "" if model == architecture else model,
            "depth": model_depth(architecture, **self.config.models[model].settings),
            "learning_rate": self.config.training_of(model).learning_rate,
            "seed": int(seed),
        }

    def scored(self, dataset: str, seed: int | str, part: str) -> list[str]:
        return self.evaluations[Evaluation(dataset, int(seed), part)]


def for_shard(settings: Settings, shard: str) -> Settings:
    samples = shard_samples(shard)
    return settings | {"samples": [samples.start, samples.stop]}
