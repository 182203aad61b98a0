"""Refuse laws of wave speeds that cannot be drawn, or that a data set cannot resolve."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from wavecast.config import Config
from wavecast.config.datasets import Dataset
from wavecast.config.families import FileFamily, Law, MaternFamily, Regions
from wavecast.config.values import SPLITS
from wavecast.fields.geology import WATER, checked_extent
from wavecast.fields.speeds import embedding_for
from wavecast.planning.plan import OOD_STREAM
from wavecast.planning.velocity_files import VelocityFiles
from wavecast.survey import FASTEST_SPEED, SLOWEST_SPEED


def family_faults(config: Config) -> Iterator[str]:
    for section in ("training_families", "families"):
        for name, family in getattr(config, section).items():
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
    laws: dict[str, dict[str, Law]] = defaultdict(dict)
    files = VelocityFiles(quiet=False)
    for experiment in config.running_experiments():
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
                slowest[key] = _slowest(law, dataset, config.speeds.convention, files)
                if isinstance(law, Regions):
                    yield from _too_few_windows(name, dataset, law, files)
            except ValueError as error:
                yield f"{key}{'.' if isinstance(law, MaternFamily) else ': '}{error}"
        if slowest:
            yield from _wavelength(name, dataset, *min(slowest.items(), key=itemgetter(1)))


def _slowest(law: Law, dataset: Dataset, convention: str, files: VelocityFiles) -> float:
    """The family's lowest speed, or a ValueError if it cannot fill this data set."""
    if isinstance(law, MaternFamily):
        embedding_for(dataset.speed_grid, law.lengths, law.smoothness, convention)
        return law.speed_range[0]
    if isinstance(law, FileFamily | Regions):
        splits = SPLITS if isinstance(law, Regions) else [OOD_STREAM]
        cuts = [cut for split in splits for cut in files.cuts(law, dataset.extent, split)]
        return min(cut.windows.speed_range()[0] for cut in cuts)
    checked_extent(dataset.extent)
    return WATER


def _too_few_windows(
    name: str, dataset: Dataset, law: Regions, files: VelocityFiles
) -> Iterator[str]:
    for split in SPLITS:
        windows = sum(len(cut.windows) for cut in files.cuts(law, dataset.extent, split))
        distinct, asked = windows * (1 + law.mirrors(split)), getattr(dataset.samples, split)
        if asked > distinct:
            mirror = "mirror: true, " * (split == "train" and not law.mirror)
            yield (
                f"datasets.{name}.samples.{split} is {asked:,}, but that split's region of "
                f"training_families.{dataset.family} has only {distinct:,} distinct windows. Ask "
                f"for fewer, or give the family {mirror}a larger share, or more files."
            )


def _wavelength(name: str, dataset: Dataset, family: str, speed: float) -> Iterator[str]:
    wavelength = speed / dataset.frequency
    (nz, nx), (width, depth) = dataset.wavefield_grid, dataset.extent
    waves = f"the shortest waves of {family} are {wavelength:.3g} m long"
    if max(width / (nx - 1), depth / (nz - 1)) > wavelength / 2:
        needed = [math.ceil(2 * side / wavelength) + 1 for side in (depth, width)]
        yield (
            f"datasets.{name}.frequency is {dataset.frequency:g} Hz, so {waves}: under two steps "
            f"of wavefield_grid. Lower it, or raise that grid to at least {needed}."
        )
    elif max(width, depth) < wavelength / 20:
        yield f"datasets.{name}.extent is [{width:g}, {depth:g}], but {waves}. Give m, not km."
