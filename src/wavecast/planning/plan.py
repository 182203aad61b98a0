"""What a config selects, and just the settings that each job reads."""

from functools import cache
from typing import Any, NamedTuple

from wavecast.config import Config
from wavecast.config.families import FileFamily, GeologicalFamily, Law, MaternFamily, Regions
from wavecast.datasets.shards import shard_names, shard_samples
from wavecast.digests import code_digest, settings_digest
from wavecast.guest_sources import source_digest
from wavecast.models import is_guest, model_depth, model_named, model_settings
from wavecast.models.guest_settings import module_of
from wavecast.planning.velocity_files import Cut, VelocityFiles
from wavecast.training.records import finished_run

type Settings = dict[str, Any]

# The stream of every out-of-distribution family, which no split shares.
OOD_STREAM = "ood"
# Other speeds than Matérn's depend on the domain's size, so their folders are named after it and
# after the stage that draws them, like test_geology_1270x1270m.
STAGES: dict[type, str] = {GeologicalFamily: "geology", FileFamily: "windows", Regions: "windows"}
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


def model_code(architecture: str) -> str:
    """A digest of the code that only this architecture's runs depend on."""
    ours = code_digest(f"wavecast.models.{model_named(architecture).module}")
    return ours + source_digest(module_of(architecture)) if is_guest(architecture) else ours


class Plan:
    """A *part* of a data set is one of its splits, or its samples of one family."""

    def __init__(self, config: Config):
        self.config = config
        self._files = VelocityFiles(quiet=True)
        self.model_code, self._stored = cache(model_code), cache(finished_run)
        self.runs: list[Run] = []
        self.evaluations: dict[Evaluation, list[str]] = {}  # and the models that each scores
        for experiment in config.running_experiments():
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
            return min(entry.samples.per_family, len(self._cuts(dataset, part)[0].windows))
        return entry.samples.per_family if family else getattr(entry.samples, part)

    def shards(self, dataset: str, part: str) -> list[str]:
        return shard_names(self.count(dataset, part), self.config.compute.shard_size)

    def stream(self, dataset: str, part: str) -> Settings:
        """What names a part's speeds. Parts that agree in it share their shards of speeds."""
        entry = self.config.datasets[dataset]
        family, split = self._stream_name(dataset, part)
        law = self._law(family, split)
        if stage := next((name for kind, name in STAGES.items() if isinstance(law, kind)), None):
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
        cuts = self._files.cuts(entry, (width, depth), split)
        lows, highs = zip(*(cut.windows.speed_range() for cut in cuts), strict=True)
        law |= {
            "mirror": isinstance(entry, Regions) and entry.mirrors(split),
            "speed_range": [min(lows), max(highs)],
        }
        return with_code("windows", law=law, files=[cut.settings() for cut in cuts])

    def regions(self, dataset: str, part: str) -> list[Settings]:
        """Where in velocity files a part lies, if it is cut from any."""
        return [cut.region(part) for cut in self._cuts(dataset, part)]

    def _cuts(self, dataset: str, part: str) -> list[Cut]:
        family, split = self._stream_name(dataset, part)
        if not isinstance(law := self._law(family, split), FileFamily | Regions):
            return []
        return self._files.cuts(law, self.config.datasets[dataset].extent, split)

    def _stream_name(self, dataset: str, part: str) -> tuple[str, str]:
        is_family = part in self.config.families
        return (part, OOD_STREAM) if is_family else (self.config.datasets[dataset].family, part)

    def _law(self, family: str, split: str) -> Law:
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
        architecture, training = self.config.architecture(model), self.config.training_of(model)
        history = {"start": self._start(dataset, model, seed), "seen": self.seen(dataset, model)}
        return with_code(
            "train",
            model=architecture,
            model_code=self.model_code(architecture),
            # With the defaults filled in, so that spelling one out reruns nothing.
            settings=model_settings(architecture, **self.config.models[model].settings),
            reduction=training.reduction,
            task=self.config.datasets[dataset].task(),
            recipe=training.recipe() | {"seed": int(seed)},
            data={part: self.assemble(dataset, part) for part in ("train", "validation")},
            **{key: value for key, value in history.items() if value},
        )

    def parents(self, dataset: str, model: str, seed: int | str) -> list[Run]:
        """The run of this study that a run starts from, if there is one."""
        if (start := self.config.models[model].start_from) is None or isinstance(start, str):
            return []
        return [Run(start.dataset or dataset, start.entry, int(seed))]

    def _start(self, dataset: str, model: str, seed: int | str) -> Settings | None:
        if isinstance(path := self.config.models[model].start_from, str):
            return {"file": path, "contents": self._stored(path).checksum}
        parents = self.parents(dataset, model, seed)
        return {"trained_with": self.digests(parents)[0]} if parents else None

    def seen(self, dataset: str, model: str) -> list[Settings]:
        """The regions of velocity files that have shaped a run's weights."""
        own = self.regions(dataset, "train") + self.regions(dataset, "validation")
        return self.seen_before(dataset, model) + own

    def seen_before(self, dataset: str, model: str) -> list[Settings]:
        """Those that shaped its start."""
        if isinstance(path := self.config.models[model].start_from, str):
            provenance = self._stored(path).record.get("provenance")
            return provenance.get("seen", []) if isinstance(provenance, dict) else []
        return [each for run in self.parents(dataset, model, 0) for each in self.seen(*run[:2])]

    def guests(self) -> list[str]:
        """The users' own networks that the config names, and so allows jobs to import."""
        return sorted(set(filter(is_guest, map(self.config.architecture, self.config.models))))

    def evaluate(self, dataset: str, seed: int | str, part: str) -> Settings:
        runs = [Run(dataset, model, int(seed)) for model in self.scored(dataset, seed, part)]
        return with_code(
            "evaluate",
            runs=[self.columns(*run) for run in runs],
            trained_with=self.digests(runs),
            test_set=part,
            data=self.assemble(dataset, part),
        )

    def validated_seeds(self, dataset: str, model: str) -> list[int]:
        return sorted(
            job.seed
            for job, models in self.evaluations.items()
            if (job.dataset, job.part) == (dataset, "validation") and model in models
        )

    def best(self, dataset: str, model: str) -> Settings:
        if not (seeds := self.validated_seeds(dataset, model)):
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
            **self.config.model_columns(model),
            "depth": model_depth(architecture, **self.config.models[model].settings),
            "learning_rate": self.config.training_of(model).learning_rate,
            "seed": int(seed),
        }

    def scored(self, dataset: str, seed: int | str, part: str) -> list[str]:
        return self.evaluations[Evaluation(dataset, int(seed), part)]


def for_shard(settings: Settings, shard: str) -> Settings:
    samples = shard_samples(shard)
    return settings | {"samples": [samples.start, samples.stop]}
