"""Refuse, before any job, settings that are each valid but cannot work together."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from wavecast.arguments import choices
from wavecast.config import Config, ConfigError, parse_config
from wavecast.config.values import SPLITS
from wavecast.guest_sources import check_findable
from wavecast.models import MODELS, is_guest, model_settings
from wavecast.models.guest_settings import module_of
from wavecast.models.registry import SET_BY_THE_DATA
from wavecast.planning import bounds, field_data, inversion, landscapes, leaks, starts, sweeps
from wavecast.planning.dataset_checks import dataset_faults, unfit_models
from wavecast.planning.family_checks import family_faults, unfit_families
from wavecast.planning.refusals import refusal
from wavecast.report.published import table_name
from wavecast.solver_options import Options
from wavecast.training.recipe import Recipe

ANALYSES = {"landscapes": landscapes, "bounds": bounds, "inversion": inversion}


def checked_config(raw: Mapping[str, Any]) -> Config:
    config = parse_config(raw)
    # Each round looks up what those before it have checked.
    for checks in (
        (_names, family_faults, dataset_faults, _solver, _models),
        (unfit_models, unfit_families, field_data.faults, _recipes, _guests),
        (_analyses, sweeps.faults, starts.faults),
        (leaks.faults,),
    ):
        if faults := [fault for check in checks for fault in check(config)]:
            raise ConfigError(faults)
    return config


def _names(config: Config) -> Iterator[str]:
    def unknown(key: str, names: Iterable[str], section: str) -> Iterator[str]:
        known: Collection[str] = getattr(config, section)
        for name in names:
            if name not in known:
                yield f"{key} names {name}, which is not under {section}. {choices(name, known)}"

    yield from unknown("run", config.run, "experiments")
    yield from unknown("run_sweeps", config.run_sweeps, "sweeps")
    if not config.run and not config.run_sweeps:
        yield "run is empty, and so is run_sweeps. List an experiment or a sweep."
    elif not config.run and config.analyses:
        yield "run is empty, but analyses need an experiment. For sweeps alone, set analyses to []."
    for name, sweep in config.sweeps.items():
        yield from unknown(f"sweeps.{name}.datasets", sweep.datasets, "field_datasets")
        yield from unknown(f"sweeps.{name}.models", sweep.models, "models")
    for name in config.field_datasets.keys() & {*config.datasets, "shards"}:
        yield f"field_datasets.{name} has the name of another folder of the data. Rename it."
    for name, dataset in config.datasets.items():
        yield from unknown(f"datasets.{name}.family", [dataset.family], "training_families")
    for name, experiment in config.experiments.items():
        yield from unknown(f"experiments.{name}.dataset", [experiment.dataset], "datasets")
        yield from unknown(f"experiments.{name}.models", experiment.models, "models")
        yield from unknown(f"experiments.{name}.families", experiment.families or [], "families")
        yield from _test_table(name, experiment.test_table, config)
    if "shards" in config.datasets:
        yield "datasets.shards has the name of the folder that holds the shards. Rename it."
    for name in config.families:
        if name in SPLITS:
            yield f"families.{name} has the name of a split. Rename it."


def _test_table(experiment: str, name: str, config: Config) -> Iterator[str]:
    taken = {"table_2", "table_5", "table_12", *map(table_name, config.families)}
    if name in taken or not name.startswith("table_"):
        yield (
            f"experiments.{experiment}.test_table is {name}, but must start with table_ and be no "
            "other table's name."
        )


def _solver(config: Config) -> Iterator[str]:
    yield from refusal("solver.", Options, **config.solver.model_dump())


def _recipes(config: Config) -> Iterator[str]:
    for name in config.trained_models():
        recipe = config.training_of(name).recipe()
        yield from refusal(f"The training of {name}: ", Recipe, **recipe)
        if config.models[name].learning_rates and name not in config.swept_models():
            yield f"models.{name}.learning_rates is for sweeps. Give training.learning_rate."


def _analyses(config: Config) -> Iterator[str]:
    """One that cannot run may only be inherited, as when the command line shortens `run`."""
    found = {name: list(ANALYSES[name].faults(config)) for name in config.analyses}
    for faults in found.values():
        yield from faults
    if unfit := [name for name in found if found[name]]:
        others = ", ".join(name for name in found if name not in unfit)
        yield f"To run without {' and '.join(unfit)}, set analyses to [{others}]."


def _guests(config: Config) -> Iterator[str]:
    """Only those that run must be there."""
    for name in dict.fromkeys(config.trained_models() + config.swept_models()):
        if is_guest(architecture := config.architecture(name)):
            yield from refusal(f"models.{name}.model: ", check_findable, module_of(architecture))


def _check_guest(architecture: str, settings: Mapping[str, Any]) -> None:
    if "from_task" in settings:
        raise ValueError("from_task is set by the data. Put your own of that name under keywords.")
    model_settings(architecture, **settings)


def _models(config: Config) -> Iterator[str]:
    for name, entry in config.models.items():
        architecture, settings = config.architecture(name), entry.settings
        if is_guest(architecture):
            yield from refusal(f"models.{name}: ", _check_guest, architecture, settings)
            continue
        if architecture not in MODELS:
            advice = f"{choices(architecture, MODELS)} Name a network of your own like my_net:Net."
            if entry.model:
                yield f"models.{name}.model is {architecture}, which is no architecture. {advice}"
            else:
                yield f"models.{name} needs a key `model` that names its architecture. {advice}"
            continue
        known = [key for key in MODELS[architecture].defaults if key not in SET_BY_THE_DATA]
        faults: list[str] = []
        for key, value in settings.items():
            if key in known:
                faults += refusal(
                    f"models.{name}.{key}: ", model_settings, architecture, **{key: value}
                )
            else:
                advice = choices(key, [*known, *type(entry).model_fields])
                faults += [f"models.{name}.{key} is not a setting of {architecture}. {advice}"]
        # Settings that are each valid may still not go together.
        yield from faults or refusal(f"models.{name}: ", model_settings, architecture, **settings)
