"""How an experiment stands to those of Lara Benitez et al. (2024)."""

from typing import Any, NamedTuple

from wavecast.config import Config
from wavecast.config.datasets import Line
from wavecast.config.families import MaternFamily
from wavecast.config.schema import Experiment, Solver
from wavecast.models import model_depth, model_settings
from wavecast.report.published import is_published

GEOMETRY: dict[str, Any] = {
    "extent": (1270, 1270),
    "speed_grid": (128, 128),
    "wavefield_grid": (64, 64),
    "real_part": False,
}
# The sources and receivers of the experiments that have published errors.
ACQUISITIONS = [
    ([(610, 10)], None),
    (Line(x=(0, 1260), z=10, count=64).points(), Line(x=(0, 1270), z=30, count=128)),
]
SAMPLES = {
    "train": "training samples",
    "validation": "validation samples",
    "test": "test samples",
}
EPOCHS, PER_FAMILY = 100, 100
ARCHITECTURES = ("fno", "fno_residual", "sfno", "sfno_eps_v1", "sfno_eps_v2")


class Problem(NamedTuple):
    """The size of one of the paper's experiments, and its figures."""

    samples: tuple[int, int, int]  # in the order of SAMPLES
    seeds: int
    wavefield_nodes: int  # along the shorter axis
    dataset_figure: str = ""
    violins: str = ""
    wavefields: str = ""
    imaginary_parts: str = ""


# The paper gives only the total for 12 and 7 Hz, so those splits are ours.
PROBLEMS = {
    "15hz": Problem((25_000, 5_000, 20_000), 6, 64, "Fig. 4", "Fig. 7", "Fig. 6", "Fig. E.33"),
    "12hz": Problem((25_000, 5_000, 10_000), 9, 64, "", "Fig. E.31", "Fig. E.32", "Fig. E.32"),
    "7hz": Problem((25_000, 5_000, 10_000), 9, 128, "Fig. E.28", "Fig. E.29", "Fig. E.30"),
    "survey": Problem((40_000, 5_000, 5_000), 1, 64, "Fig. 5"),
}


def problem_of(config: Config, dataset: str) -> str | None:
    """The key of PROBLEMS that a data set poses, by its settings and on whatever grids."""
    entry = config.datasets[dataset]
    if not isinstance(config.training_families[entry.family], MaternFamily):
        return None
    key = entry.frequency, entry.extent[0], entry.extent[1], entry.receivers is not None
    problems: dict[tuple[float, float, float, bool], str] = {
        (15, 1270, 1270, False): "15hz",
        (12, 1270, 1270, False): "12hz",
        (7, 3810, 3810, False): "7hz",
        (15, 1270, 1270, True): "survey",
    }
    return problems.get(key)


def activation_of(config: Config, model: str) -> str | None:
    """This entry's activation, if its layers are otherwise as in the paper.

    Its code gives the MLPs the Fourier layers' activation, but keeps their GELU under the identity.
    """
    if config.models[model].start_from is not None:  # The paper fine-tunes nothing.
        return None
    settings = model_settings(config.architecture(model), **config.models[model].settings)
    usual = model_settings(config.architecture(model))
    if any(settings.get(key) != usual.get(key) for key in ("update", "initialisation")):
        return None
    activation = settings.get("activation")
    in_mlps = "gelu" if activation == "identity" else activation
    return activation if settings.get("mlp_activation", in_mlps) == in_mlps else None


def is_the_papers(config: Config, dataset: str, part: str) -> bool:
    """Whether the models learn the paper's problem, and this part is one of its test sets."""
    entry = config.datasets[dataset]
    trained_on = config.training_families[entry.family]
    return (
        entry.model_dump(include=set(GEOMETRY)) == GEOMETRY
        and (entry.sources, entry.receivers) in ACQUISITIONS
        and config.speeds.convention == "published"
        and all(
            isinstance(law, MaternFamily)
            and is_published(name, frequency=entry.frequency, **law.model_dump())
            for name, law in (("test", trained_on), (part, config.families.get(part, trained_on)))
        )
    )


def reduction_note(config: Config, experiment: Experiment) -> str:
    """A sentence on everything that is smaller than in the paper; empty if nothing is."""
    dataset = config.datasets[experiment.dataset]
    paper = PROBLEMS[problem_of(config, experiment.dataset) or "15hz"]
    # Other models have no size in the paper to fall short of.
    papers = (*ARCHITECTURES, "hyperneural")
    models = [name for name in experiment.models if config.architecture(name) in papers]
    samples = dataset.samples.model_dump()
    for name in models:
        for split, count in config.samples_of(experiment.dataset, name).items():
            samples[split] = min(samples[split], count)
    sizes = [
        (what, samples[key], full)
        for (key, what), full in zip(SAMPLES.items(), paper.samples, strict=True)
    ]
    if config.families_of(experiment):
        sizes += [("samples a family", samples["per_family"], PER_FAMILY)]
    sizes += [("seeds", len(experiment.seeds), paper.seeds)]
    sizes += [
        ("epochs", min((config.training_of(m).epochs for m in models), default=EPOCHS), EPOCHS)
    ]
    cuts = [f"{ours:,} of {full:,} {what}" for what, ours, full in sizes if ours < full]
    if any(_is_smaller(config, model) for model in models):
        cuts.append("smaller networks")
    coarse_speed = min(dataset.speed_grid) < min(GEOMETRY["speed_grid"])
    if coarse_speed or min(dataset.wavefield_grid) < paper.wavefield_nodes:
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
