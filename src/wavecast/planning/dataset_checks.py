"""Refuse surveys that cannot be solved, and models that do not fit their data set."""

from collections.abc import Iterator

from wavecast.config import Config
from wavecast.models import check_grid, model_settings
from wavecast.planning.refusals import refusal
from wavecast.survey import checked_sources


def dataset_faults(config: Config) -> Iterator[str]:
    for name, dataset in config.datasets.items():
        yield from refusal(f"datasets.{name}.", checked_sources, dataset.sources, dataset.extent)
        if dataset.amplitude == (0, 0):
            yield f"datasets.{name}.amplitude is zero, which gives no wave. Try [1, 0]."


def unfit_models(config: Config) -> Iterator[str]:
    """Only experiments that run must fit, so a preset can shrink a grid that others share."""
    for experiment in (config.experiments[name] for name in config.run):
        dataset = config.datasets[experiment.dataset]
        for name in experiment.models:
            full = model_settings(config.architecture(name), **config.models[name].settings)
            if "modes" not in full:
                continue
            yield from refusal(
                f"models.{name}.modes does not fit datasets.{experiment.dataset}.wavefield_grid: ",
                check_grid,
                dataset.wavefield_grid,
                modes=full["modes"],
                padding=full["padding"],
            )
