"""How an experiment stands to the 15 Hz study of Lara Benitez et al. (2024)."""

from typing import Any

from wavecast.config import Config
from wavecast.config.schema import Experiment, Solver
from wavecast.models import model_depth, model_settings
from wavecast.report.published import is_published

GEOMETRY: dict[str, Any] = {
    "extent": (1270, 1270),
    "sources": [(610, 10)],
    "speed_grid": (128, 128),
    "wavefield_grid": (64, 64),
}
SAMPLES = {
    "train": ("training samples", 25_000),
    "validation": ("validation samples", 5_000),
    "test": ("test samples", 20_000),
    "per_family": ("samples a family", 100),
}
EPOCHS, SEEDS = 100, 6
ARCHITECTURES = ("fno", "fno_residual", "sfno", "sfno_eps_v1", "sfno_eps_v2")


def is_the_papers(config: Config, dataset: str, part: str) -> bool:
    """Whether the models learn the paper's problem, and this part is one of its test sets."""
    entry = config.datasets[dataset]
    trained_on = config.training_families[entry.family]
    return (
        entry.model_dump(include=set(GEOMETRY)) == GEOMETRY
        and config.speeds.convention == "published"
        and all(
            is_published(name, frequency=entry.frequency, **law.model_dump())
            for name, law in (("test", trained_on), (part, config.families.get(part, trained_on)))
        )
    )


def reduction_note(config: Config, experiment: Experiment) -> str:
    """A sentence on everything that is smaller than in the paper; empty if nothing is."""
    dataset = config.datasets[experiment.dataset]
    # Other models have no size in the paper to fall short of.
    models = [name for name in experiment.models if config.architecture(name) in ARCHITECTURES]
    samples = dataset.samples.model_dump()
    for name in models:
        for split, count in config.samples_of(experiment.dataset, name).items():
            samples[split] = min(samples[split], count)
    sizes = [(what, samples[key], full) for key, (what, full) in SAMPLES.items()]
    sizes += [("seeds", len(experiment.seeds), SEEDS)]
    sizes += [
        ("epochs", min((config.training_of(m).epochs for m in models), default=EPOCHS), EPOCHS)
    ]
    cuts = [f"{ours:,} of {full:,} {what}" for what, ours, full in sizes if ours < full]
    if any(_is_smaller(config, model) for model in models):
        cuts.append("smaller networks")
    if any(min(getattr(dataset, g)) < min(GEOMETRY[g]) for g in ("speed_grid", "wavefield_grid")):
        cuts.append("coarser grids")
    if config.solver.tolerance > Solver().tolerance:
        cuts.append(f"solves to {config.solver.tolerance:g}")
    return f"Reduced run, against the paper's: {'; '.join(cuts)}." if cuts else ""


def _is_smaller(config: Config, model: str) -> bool:
    # An architecture's defaults are the paper's.
    name, own = config.architecture(model), config.models[model].settings
    ours, full = model_settings(name, **own), model_settings(name)
    return model_depth(name, **own) < model_depth(name) or any(
        ours[key] < full[key] for key in ("width", "modes", "expansion") if key in full
    )
