"""Every key of the config. The docstrings become the JSON schema's descriptions."""

from typing import Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field, field_validator

from wavecast.config import values as kind
from wavecast.config.bounds import Bounds
from wavecast.config.datasets import Dataset
from wavecast.config.families import Family, Speeds, TrainingFamily
from wavecast.config.field_datasets import FieldDataset
from wavecast.config.inversion import Inversion
from wavecast.config.landscapes import Landscapes
from wavecast.config.section import Section
from wavecast.config.sweeps import Protocol, Rates, Sweep
from wavecast.config.training import Training

Analysis = Literal["landscapes", "bounds", "inversion"]
Output = Literal[
    "summary",
    "tables",
    "violins",
    "curves",
    "wavefields",
    "costs",
    "estimates",
    "dataset",
    "architectures",
    "families",
]
Names = Annotated[list[kind.Name], kind.Distinct]


class Solver(Section):
    method: Literal["auto", "hdg", "fd"] = "auto"
    tolerance: kind.Fraction = 1e-3
    """Relative L2 error of each sample, over all its sources."""


class Start(Section):
    """Another run of this study, from the same seed."""

    entry: kind.Name
    """Of `models`."""
    dataset: kind.Name | None = None
    """That on which it is trained; by default, the same."""


class Model(Section):
    """A network. Further keys, such as width and modes, are passed to `build_model`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, kind.Setting] = Field(init=False)

    model: kind.Text | None = None
    """An architecture, or an import path like my_net:Net; by default, this entry's name."""
    start_from: Annotated[
        Start | kind.Text | None,
        kind.one_message("must be a run's path, or {entry: name, dataset: name}"),
    ] = None
    """The weights to fine-tune: another entry's, or the path of a finished run or its file."""
    training: Training = Training()
    """The keys of the top-level `training` that differ for this network."""
    learning_rates: Rates | None = None
    """Those that sweeps try, in place of the protocol's."""

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_extra or {}


class Experiment(Section):
    """Every model, trained from every seed, and scored on every test set."""

    dataset: kind.Name
    models: Annotated[Names, kind.Some]
    """Their training starts in this order, so put the slowest first."""
    seeds: Annotated[list[kind.Whole], kind.Some, kind.Distinct]
    splits: Annotated[list[kind.Split], kind.Some, kind.Distinct] = [*kind.SPLITS]
    """The splits to score."""
    families: Names | None = None
    """The entries of `families` to score; by default, all."""
    outputs: Annotated[list[Output], kind.Distinct] = [*get_args(Output)]
    """The tables and figures that the default target makes. The others can be asked for."""
    test_table: kind.Name = "table_3"
    """The file name of the test split's table."""
    scored_apart: bool = False
    """Whether it has evaluation jobs of its own, so that no other experiment waits for it."""


class Timing(Section):
    """The job that times the models and the solver against each other."""

    samples: kind.Count = 40
    """Timed from the test split, and as many again from the families together."""
    rounds: kind.Count = 3
    """The median of so many timings counts."""
    tolerances: Annotated[list[kind.TimedTolerance], kind.Some, kind.Distinct] = [
        *(0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4)
    ]
    """The solver's. Its errors are measured against a solve to a 20th of the tightest."""


class Compute(Section):
    """How the work is divided. No sample depends on these."""

    shard_size: kind.Count = 1000
    """Samples that one job draws or solves."""
    train_threads: kind.Count = 4
    device: Literal["auto", "cpu", "cuda"] = "auto"


class Config(Section):
    """The config of a wavecast study."""

    study: kind.Name
    """The folder under data/ and results/."""
    run: Names
    """The entries of `experiments` that run."""
    run_sweeps: Names = []
    """The entries of `sweeps` that run."""
    analyses: Annotated[list[Analysis], kind.Distinct] = []
    """The analyses that run. Each has a section of its own name."""
    experiments: dict[kind.Name, Experiment]
    datasets: dict[kind.Name, Dataset]
    training_families: dict[kind.Name, TrainingFamily]
    families: dict[kind.Name, Family] = {}
    """Out-of-distribution test sets."""
    models: dict[kind.Name, Model]
    sweeps: dict[kind.Name, Sweep] = {}
    field_datasets: dict[kind.Name, FieldDataset] = {}
    protocol: Protocol = Protocol()
    speeds: Speeds = Speeds()
    solver: Solver = Solver()
    training: Training = Training()
    timing: Timing = Timing()
    landscapes: Landscapes = Landscapes()
    bounds: Bounds = Bounds()
    inversion: Inversion = Inversion()
    compute: Compute = Compute()

    @field_validator("models", mode="before")
    @classmethod
    def _bare_name_takes_defaults(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        return {name: {} if entry is None else entry for name, entry in models.items()}

    def running_experiments(self) -> list[Experiment]:
        return [self.experiments[name] for name in self.run]

    def trained_models(self) -> list[str]:
        """The entries of `models` in the experiments that run."""
        return list(dict.fromkeys(m for each in self.running_experiments() for m in each.models))

    def swept_models(self) -> list[str]:
        return list(dict.fromkeys(m for run in self.run_sweeps for m in self.sweeps[run].models))

    def swept_datasets(self) -> list[str]:
        return list(dict.fromkeys(d for run in self.run_sweeps for d in self.sweeps[run].datasets))

    def architecture(self, model: str) -> str:
        return self.models[model].model or model

    def model_columns(self, model: str) -> dict[str, Any]:
        """How tables name an entry of `models`."""
        architecture = self.architecture(model)
        return {"model": architecture, "variant": "" if model == architecture else model}

    def training_of(self, model: str) -> Training:
        return self.training.overridden(self.models[model].training)

    def samples_of(self, dataset: str, model: str) -> dict[str, int]:
        """How many samples of the two splits a model's training may read."""
        stored, own = self.datasets[dataset].samples.model_dump(), self.training_of(model)
        caps = {"train": own.max_training_samples, "validation": own.max_validation_samples}
        return {split: min(stored[split], cap or stored[split]) for split, cap in caps.items()}

    def families_of(self, experiment: Experiment) -> list[str]:
        return list(self.families) if experiment.families is None else experiment.families
