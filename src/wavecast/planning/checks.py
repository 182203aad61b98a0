"""Refuse, before any job, settings that are each valid but cannot work together."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, get_args

from wavecast.arguments import choices
from wavecast.config import Config, ConfigError, parse_config
from wavecast.config.schema import Dataset, Split
from wavecast.fields.speeds import embedding_for
from wavecast.models import MODELS, check_grid, model_settings
from wavecast.models.registry import SET_BY_THE_DATA
from wavecast.solver_options import Options
from wavecast.survey import FASTEST_SPEED, SLOWEST_SPEED, checked_sources


def checked_config(raw: Mapping[str, Any]) -> Config:
    config = parse_config(raw)
    # The second round looks up names that the first has checked.
    for checks in ((_names, _families, _datasets, _solver, _models), (_grids,)):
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
    for name, dataset in config.datasets.items():
        yield from unknown(f"datasets.{name}.family", [dataset.family], "training_families")
    for name, experiment in config.experiments.items():
        yield from unknown(f"experiments.{name}.dataset", [experiment.dataset], "datasets")
        yield from unknown(f"experiments.{name}.models", experiment.models, "models")
        yield from unknown(f"experiments.{name}.families", experiment.families or [], "families")
    if "shards" in config.datasets:
        yield "datasets.shards has the name of the folder that holds the shards. Rename it."
    for name in config.families:
        if name in get_args(Split):
            yield f"families.{name} has the name of a split. Rename it."


def _families(config: Config) -> Iterator[str]:
    for section in ("training_families", "families"):
        for name, family in getattr(config, section).items():
            low, high = family.speed_range
            stated = f"{section}.{name}.speed_range is [{low:g}, {high:g}]"
            if low >= high:
                yield f"{stated}, but must rise: [lowest, highest]."
            elif low < SLOWEST_SPEED:
                yield f"{stated}, which looks like km/s. Give m/s: multiply by 1000."
            elif high > FASTEST_SPEED:
                yield f"{stated}, faster than any solid. Give m/s."


def _datasets(config: Config) -> Iterator[str]:
    for name, dataset in config.datasets.items():
        yield from _refusal(f"datasets.{name}.", checked_sources, dataset.sources, dataset.extent)
        if dataset.amplitude == (0, 0):
            yield f"datasets.{name}.amplitude is zero, which gives no wave. Try [1, 0]."


def _solver(config: Config) -> Iterator[str]:
    yield from _refusal("solver.", Options, **config.solver.model_dump())


def _models(config: Config) -> Iterator[str]:
    for name, entry in config.models.items():
        architecture, settings = config.architecture(name), entry.settings
        if architecture not in MODELS:
            advice = choices(architecture, MODELS)
            if entry.model:
                yield f"models.{name}.model is {architecture}, which is no architecture. {advice}"
            else:
                yield f"models.{name} needs a key `model` that names its architecture. {advice}"
            continue
        known = [key for key in MODELS[architecture].defaults if key not in SET_BY_THE_DATA]
        for key, value in settings.items():
            if key in known:
                yield from _refusal(
                    f"models.{name}.{key}: ", model_settings, architecture, **{key: value}
                )
            else:
                advice = choices(key, [*known, *type(entry).model_fields])
                yield f"models.{name}.{key} is not a setting of {architecture}. {advice}"


def _grids(config: Config) -> Iterator[str]:
    """Only experiments that run must fit, so a preset can shrink a grid that others share."""
    for experiment in (config.experiments[name] for name in config.run):
        dataset = config.datasets[experiment.dataset]
        for name in experiment.models:
            full = model_settings(config.architecture(name), **config.models[name].settings)
            if "modes" not in full:
                continue
            yield from _refusal(
                f"models.{name}.modes does not fit datasets.{experiment.dataset}.wavefield_grid: ",
                check_grid,
                dataset.wavefield_grid,
                modes=full["modes"],
                padding=full["padding"],
            )
        laws = {f"training_families.{dataset.family}": config.training_families[dataset.family]}
        laws |= {
            f"families.{name}": config.families[name] for name in config.families_of(experiment)
        }
        for key, law in laws.items():
            arguments = dataset.speed_grid, law.lengths, law.smoothness, config.speeds.convention
            yield from _refusal(f"{key}.", embedding_for, *arguments)
        slowest = min(laws, key=lambda key: laws[key].speed_range[0])
        yield from _wavelength(experiment.dataset, dataset, slowest, laws[slowest].speed_range[0])


def _wavelength(name: str, dataset: Dataset, family: str, speed: float) -> Iterator[str]:
    wavelength, (nz, nx), (width, depth) = (
        speed / dataset.frequency,
        dataset.wavefield_grid,
        dataset.extent,
    )
    waves = f"the shortest waves of {family} are {wavelength:.3g} m long"
    if max(width / (nx - 1), depth / (nz - 1)) > wavelength / 2:
        needed = [math.ceil(2 * side / wavelength) + 1 for side in (depth, width)]
        yield (
            f"datasets.{name}.frequency is {dataset.frequency:g} Hz, so {waves}: under two steps "
            f"of wavefield_grid. Lower it, or raise that grid to at least {needed}."
        )
    elif max(width, depth) < wavelength / 20:
        yield f"datasets.{name}.extent is [{width:g}, {depth:g}], but {waves}. Give m, not km."


def _refusal(prefix: str, check: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Iterator[str]:
    """What the library's own check says, if it objects."""
    try:
        check(*args, **kwargs)
    except ValueError as error:
        yield f"{prefix}{error}"
