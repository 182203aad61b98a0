"""What a config selects, and just the settings that each job reads."""

from functools import cache, partial
from typing import Any, NamedTuple

from wavecast.config import Config
from wavecast.config.families import Family, FileFamily, GeologicalFamily, MaternFamily
from wavecast.datasets.shards import shard_names, shard_samples
from wavecast.digests import code_digest, settings_digest
from wavecast.models import MODELS, model_depth, model_settings
from wavecast.planning.velocity_files import windows_of

type Settings = dict[str, Any]

# The stream of every out-of-distribution family, which no split shares.
OOD_STREAM = "ood"
# Other speeds than Matérn's depend on the domain's size, so their folders are named after it and
# after the stage that draws them, like test_geology_1270x1270m.
STAGES: dict[type, str] = {GeologicalFamily: "geology", FileFamily: "windows"}
SIZED_SPLIT = r"[a-z]+_{stage}_[\d.e+-]+x[\d.e+-]+m"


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
        self._windows = cache(partial(windows_of, quiet=True))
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
        entry, family = self.config.datasets[dataset], self.config.families.get(part)
        if isinstance(family, FileFamily):  # a small model has few windows, and none is repeated
            return min(entry.samples.per_family, len(self._windows(family, entry.extent)))
        return entry.samples.per_family if family else getattr(entry.samples, part)

    def shards(self, dataset: str, part: str) -> list[str]:
        return shard_names(self.count(dataset, part), self.config.compute.shard_size)

    def stream(self, dataset: str, part: str) -> Settings:
        """What names a part's speeds. Parts that agree in it share their shards of speeds."""
        entry = self.config.datasets[dataset]
        family, split = (part, OOD_STREAM) if part in self.config.families else (entry.family, part)
        if stage := STAGES.get(type(self._law(family, split))):
            width, depth = (str(side).removesuffix(".0") for side in entry.extent)
            split = f"{split}_{stage}_{width}x{depth}m"
        return {
            "family": family,
            "split": split,
            "nz": entry.speed_grid[0],
            "nx": entry.speed_grid[1],
        }

    def speeds(self, family: str, split: str, nz: int | str, nx: int | str) -> Settings:
        """The settings of the stage that draws a stream, whichever that is."""
        split, *sized = split.split("_")
        entry = self._law(family, split)
        law: Settings = {"shape": [int(nz), int(nx)], "stream": [family, split]}
        if isinstance(entry, MaternFamily):
            law |= entry.model_dump(mode="json") | self.config.speeds.model_dump()
            return with_code("speeds", law=law)
        width, depth = map(float, sized[1].removesuffix("m").split("x"))
        law |= {"extent": [width, depth], "seed": self.config.speeds.seed}
        if isinstance(entry, GeologicalFamily):
            return with_code("geology", law=law | {"kind": entry.geology})
        return with_code(
            "windows",
            law=law | {"cutting": entry.cutting()},
            file=entry.file,
            reading=entry.reading(),
            contents=self._windows(entry, (width, depth)).digest,
        )

    def _law(self, family: str, split: str) -> Family:
        config = self.config
        return (config.families if split == OOD_STREAM else config.training_families)[family]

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
