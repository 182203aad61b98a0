"""The trials that the running sweeps ask for, and the settings that their jobs read."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from wavecast.config import Config
from wavecast.config.sweeps import Sweep
from wavecast.config.training import Training
from wavecast.digests import settings_digest
from wavecast.models import is_guest, model_settings
from wavecast.models.registry import check_field_grid, field_settings
from wavecast.planning.field_data import FieldData
from wavecast.planning.plan import Settings, model_code, with_code
from wavecast.planning.refusals import refusal
from wavecast.training.recipe import Recipe


class Setup(NamedTuple):
    """What a cell of a table stands for."""

    fields: str  # an entry of `field_datasets`
    model: str  # an entry of `models`
    depth: int


class Trial(NamedTuple):
    fields: str
    model: str
    depth: int
    rate: str  # the learning rate, as its folder spells it
    seed: int


def setups_of(sweep: Sweep) -> list[Setup]:
    return [Setup(*each) for each in product(sweep.datasets, sweep.models, sweep.depths)]


class SweepPlan:
    def __init__(self, config: Config):
        self.config, self.seeds = config, sorted(config.protocol.seeds)
        self.sweeps = {name: config.sweeps[name] for name in config.run_sweeps}
        self.data = cache(lambda name: FieldData(config, name))
        self.model_code = cache(model_code)
        self.datasets = config.swept_datasets()
        self.splits: dict[Setup, set[str]] = {}  # those on which each is scored
        for sweep in self.sweeps.values():
            for setup in setups_of(sweep):
                self.splits.setdefault(setup, {"validation", "test"}).update(sweep.splits)

    def trials(self, fields: str, seed: int | str) -> list[Trial]:
        return [
            Trial(*setup, repr(rate), int(seed))
            for setup in sorted(self.splits)
            if setup.fields == fields
            for rate in sorted(self.rates(setup.model))
        ]

    def all_trials(self) -> list[Trial]:
        return [trial for job in product(self.datasets, self.seeds) for trial in self.trials(*job)]

    def trial_counts(self) -> Counter[Setup]:
        return Counter(Setup(*trial[:3]) for trial in self.all_trials())

    def rates(self, model: str) -> list[float]:
        return self.config.models[model].learning_rates or self.config.protocol.learning_rates

    def training(self, fields: str, model: str, depth: int) -> Training:
        protocol, data = self.config.protocol, self.config.field_datasets[fields]
        usual = protocol.training
        if depth <= protocol.unclipped_depth:
            usual = usual.model_copy(update={"clip": None})
        return usual.overridden(data.training, self.config.models[model].training)

    def network(self, fields: str, model: str, depth: int) -> Settings:
        """Every setting of the model."""
        data, architecture = self.data(fields), self.config.architecture(model)
        pads = data.entry.padding is not None and not is_guest(architecture)
        padding = {"padding": data.entry.padding} if pads else {}
        given = padding | self.config.models[model].settings | {"depth": depth}
        return model_settings(architecture, **given | field_settings(architecture, data.shape))

    def trial(
        self, fields: str, model: str, depth: int | str, rate: str, seed: int | str
    ) -> Settings:
        setup, architecture = Setup(fields, model, int(depth)), self.config.architecture(model)
        recipe = self.training(*setup).recipe()
        return with_code(
            "trial",
            model=architecture,
            model_code=self.model_code(architecture),
            settings=self.network(*setup),
            recipe=recipe | {"learning_rate": float(rate), "seed": int(seed)},
            **self._split_data(fields),
        )

    def selection(self, fields: str, seed: int | str) -> Settings:
        trials = [
            {
                "columns": self.columns(trial),
                "splits": sorted(self.splits[Setup(*trial[:3])]),
                "trained_with": settings_digest(self.trial(*trial)),
            }
            for trial in self.trials(fields, seed)
        ]
        return with_code("selection", trials=trials, seed=int(seed), **self._split_data(fields))

    def columns(self, trial: Trial) -> Settings:
        """What identifies a trial in tables."""
        return {
            "dataset": trial.fields,
            **self.config.model_columns(trial.model),
            "depth": trial.depth,
            "learning_rate": float(trial.rate),
            "seed": trial.seed,
        }

    def _split_data(self, fields: str) -> Settings:
        data = self.data(fields)
        return {"data": data.pool(), "sizes": data.entry.samples.model_dump()}


def faults(config: Config) -> Iterator[str]:
    """For a config whose data sets can be made."""
    plan = SweepPlan(config)
    for fields, model, depth in plan.splits:
        try:
            check_field_grid(
                config.architecture(model),
                plan.network(fields, model, depth),
                plan.data(fields).shape,
            )
        except ValueError as error:
            yield f"models.{model} does not fit field_datasets.{fields}: {error}"
        given = {
            "protocol": config.protocol.training,
            f"field_datasets.{fields}": config.field_datasets[fields].training,
            f"models.{model}": config.models[model].training,
        }
        for key, training in given.items():
            if "learning_rate" in training.model_fields_set:
                yield (
                    f"{key}.training.learning_rate has no effect in a sweep, which tries a list. "
                    f"Give protocol.learning_rates, or models.{model}.learning_rates."
                )
            if "reduction" in training.model_fields_set:
                yield f"{key}.training.reduction is for wave speeds, not for sweeps. Remove it."
        recipe = plan.training(fields, model, depth).recipe()
        yield from refusal(f"The training of {model} on {fields}: ", Recipe, **recipe)
        if not recipe["epochs"]:
            yield f"epochs is 0 for {model} on {fields}, but a sweep must train to choose a rate."
