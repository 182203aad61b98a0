"""Refuse laws of wave speeds that cannot be drawn, or that a data set cannot resolve."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from wavecast.config import Config
from wavecast.config.datasets import Dataset
from wavecast.config.families import Family, FileFamily, MaternFamily
from wavecast.fields.geology import WATER, checked_extent
from wavecast.fields.speeds import embedding_for
from wavecast.planning.velocity_files import windows_of
from wavecast.survey import FASTEST_SPEED, SLOWEST_SPEED


def family_faults(config: Config) -> Iterator[str]:
    for section in ("training_families", "families"):
        for name, family in getattr(config, section).items():
            if isinstance(family, FileFamily) and section == "training_families":
                yield (
                    f"training_families.{name} names a file, whose windows would overlap between "
                    "the splits. Move it under families, as a test set."
                )
            if not isinstance(family, MaternFamily):
                continue
            low, high = family.speed_range
            stated = f"{section}.{name}.speed_range is [{low:g}, {high:g}]"
            if low >= high:
                yield f"{stated}, but must rise: [lowest, highest]."
            elif low < SLOWEST_SPEED:
                yield f"{stated}, which looks like km/s. Give m/s: multiply by 1000."
            elif high > FASTEST_SPEED:
                yield f"{stated}, faster than any solid. Give m/s."


def unfit_families(config: Config) -> Iterator[str]:
    """Only the families that run are checked, so only their files must exist."""
    laws: dict[str, dict[str, Family]] = defaultdict(dict)
    for experiment in (config.experiments[name] for name in config.run):
        trained_on = config.datasets[experiment.dataset].family
        laws[experiment.dataset] |= {
            f"training_families.{trained_on}": config.training_families[trained_on],
            **{
                f"families.{name}": config.families[name] for name in config.families_of(experiment)
            },
        }
    for name, families in laws.items():
        dataset, slowest = config.datasets[name], {}
        for key, law in families.items():
            try:
                slowest[key] = _slowest(law, dataset, config.speeds.convention)
            except ValueError as error:
                yield f"{key}{'.' if isinstance(law, MaternFamily) else ': '}{error}"
        if slowest:
            yield from _wavelength(name, dataset, *min(slowest.items(), key=itemgetter(1)))


def _slowest(law: Family, dataset: Dataset, convention: str) -> float:
    """The family's lowest speed, or a ValueError if it cannot fill this data set."""
    if isinstance(law, MaternFamily):
        embedding_for(dataset.speed_grid, law.lengths, law.smoothness, convention)
        return law.speed_range[0]
    if isinstance(law, FileFamily):
        return windows_of(law, dataset.extent, quiet=False).slowest()
    checked_extent(dataset.extent)
    return WATER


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
