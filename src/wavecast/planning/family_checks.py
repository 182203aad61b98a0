"""Refuse laws of wave speeds that cannot be drawn, or that a data set cannot resolve."""

import math
from collections.abc import Iterator

from wavecast.config import Config
from wavecast.config.datasets import Dataset
from wavecast.fields.speeds import embedding_for
from wavecast.planning.refusals import refusal
from wavecast.survey import FASTEST_SPEED, SLOWEST_SPEED


def family_faults(config: Config) -> Iterator[str]:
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


def unfit_families(config: Config) -> Iterator[str]:
    for experiment in (config.experiments[name] for name in config.run):
        dataset = config.datasets[experiment.dataset]
        laws = {f"training_families.{dataset.family}": config.training_families[dataset.family]}
        laws |= {
            f"families.{name}": config.families[name] for name in config.families_of(experiment)
        }
        for key, law in laws.items():
            arguments = dataset.speed_grid, law.lengths, law.smoothness, config.speeds.convention
            yield from refusal(f"{key}.", embedding_for, *arguments)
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
