"""Which runs have a loss landscape, and the settings that each job reads."""

from collections.abc import Iterator

from wavecast.arguments import choices
from wavecast.config import Config, ConfigError
from wavecast.config.schema import Experiment
from wavecast.digests import settings_digest
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.paper import reduction_note
from wavecast.planning.plan import Plan, Run, Settings, with_code

PAPERS_MODELS = ("fno", "sfno", "sfno_eps_v1", "sfno_eps_v2")
CONTOURS, SURFACES = "figures/landscapes", "figures/landscape_surfaces"


def drawn_runs(config: Config) -> list[Run]:
    if found := list(faults(config)):
        raise ConfigError(found)
    experiment = _experiment(config)
    papers = [model for model in PAPERS_MODELS if model in experiment.models]
    models = config.landscapes.models or papers or experiment.models[:1]
    return [Run(experiment.dataset, model, min(experiment.seeds)) for model in models]


def keeps_snapshots(config: Config, dataset: str, model: str, seed: int | str) -> bool:
    return "landscapes" in config.analyses and Run(dataset, model, int(seed)) in drawn_runs(config)


def landscape(plan: Plan, dataset: str, model: str, seed: int | str) -> Settings:
    wanted = plan.config.landscapes
    return with_code(
        "landscape",
        trained_with=plan.digests([Run(dataset, model, int(seed))])[0],
        samples=min(wanted.samples, plan.config.samples_of(dataset, model)["train"]),
        grid={"points": wanted.points, "close_up": wanted.close_up},
    )


def landscape_figures(plan: Plan) -> Settings:
    runs = drawn_runs(plan.config)
    return with_code(
        "landscape_figures",
        runs=[plan.columns(*run) for run in runs],
        made_with=[settings_digest(landscape(plan, *run)) for run in runs],
        note=reduction_note(plan.config, _experiment(plan.config)),
    )


def exhibits(config: Config) -> list[Exhibit]:
    if "landscapes" not in config.analyses:
        return []
    contours = (
        "The training loss, on a logarithmic scale, on the plane through the trained weights (the "
        "star) along the first two principal components of the weights' path, whose numbered "
        "points are epochs. Axes are Euclidean distances between weights, and each gives its "
        "share of the path's variance. The path is only projected on the plane: the last row sets "
        "its true loss beside the loss at its projection. Rescaling a layer can change such "
        "distances and leave the network's answers as they are, so the widths of basins do not "
        "rank the models."
    )
    surfaces = (
        "The same losses as surfaces: around the whole path, and close to the trained weights. "
        "The path is laid on the surface, at the loss of its projection."
    )
    name = _experiment_name(config)
    return [
        Exhibit(CONTOURS, "training", "Loss landscapes", contours, "Figs. 8 and E.20", name),
        Exhibit(SURFACES, "training", "Loss surfaces", surfaces, "Figs. 8 and E.20", name),
    ]


def _experiment_name(config: Config) -> str:
    return config.landscapes.experiment or config.run[0]


def _experiment(config: Config) -> Experiment:
    return config.experiments[_experiment_name(config)]


def faults(config: Config) -> Iterator[str]:
    if (name := _experiment_name(config)) not in config.run:
        yield f"landscapes.experiment is {name}, which is not in run. {choices(name, config.run)}"
        return
    trained = config.experiments[name].models
    for model in config.landscapes.models or ():
        if model not in trained:
            advice = choices(model, trained)
            yield f"landscapes.models names {model}, which {name} does not train. {advice}"
