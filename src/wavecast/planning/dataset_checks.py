"""Refuse surveys that cannot be solved, and models that do not fit their data set."""

from collections.abc import Iterator

from wavecast.acquisition import check_real_amplitude
from wavecast.config import Config
from wavecast.models import check_grid, model_named, model_settings
from wavecast.models.registry import check_lines, check_task
from wavecast.planning.refusals import refusal
from wavecast.survey import checked_positions, checked_sources


def dataset_faults(config: Config) -> Iterator[str]:
    for name, dataset in config.datasets.items():
        key = f"datasets.{name}."
        yield from refusal(key, checked_sources, dataset.sources, dataset.extent)
        if dataset.receivers:
            points = dataset.receiver_positions
            yield from refusal(key, checked_positions, points, "receivers", dataset.extent)
        if dataset.amplitude == (0, 0):
            yield f"{key}amplitude is zero, which gives no wave. Try [1, 0]."
        if dataset.real_part:
            yield from refusal(key, check_real_amplitude, complex(*dataset.amplitude))


def unfit_models(config: Config) -> Iterator[str]:
    """Only experiments that run must fit, so a preset can shrink a grid that others share."""
    for experiment in config.running_experiments():
        dataset, key = config.datasets[experiment.dataset], f"datasets.{experiment.dataset}"
        kind, has = ("survey", "has") if dataset.receivers else ("wavefield", "has no")
        for name in experiment.models:
            architecture = config.architecture(name)
            unfit = f"models.{name} does not fit {key}, which {has} receivers: "
            yield from refusal(unfit, check_task, architecture, kind)
            if architecture == "hyperneural" and dataset.receivers:
                yield from refusal(unfit, check_lines, dataset.sources, dataset.receiver_positions)
            full = model_settings(architecture, **config.models[name].settings)
            if "modes" in full and kind in model_named(architecture).tasks:
                yield from refusal(
                    f"models.{name}.modes does not fit {key}.wavefield_grid: ",
                    check_grid,
                    dataset.wavefield_grid,
                    modes=full["modes"],
                    padding=full["padding"],
                )
