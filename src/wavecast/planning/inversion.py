"""Which inversions run, and the settings that each job reads."""

from collections.abc import Iterator
from itertools import product

from wavecast.arguments import choices
from wavecast.config import Config, ConfigError
from wavecast.config.families import MaternFamily
from wavecast.datasets.shards import shard_names
from wavecast.inversion_options import SOLVER, solver_tolerance
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.paper import reduction_note
from wavecast.planning.plan import Plan, Run, Settings, with_code

TABLE = "tables/inversion"
FIGURE = "figures/inversion_{sample}"
METHOD_LABELS = {"lbfgs": "L-BFGS", "kalman": "Kalman"}
# The figures show so many of the surveys; the table counts all.
MOST_DRAWN = 5


def trials(config: Config) -> list[tuple[str, str]]:
    """Each (method, forward map)."""
    return list(product(config.inversion.methods, config.inversion.forwards))


def drawn(config: Config) -> range:
    return range(min(config.inversion.samples, MOST_DRAWN))


def true_speeds(plan: Plan) -> Settings:
    """What names their shard."""
    if found := list(faults(plan.config)):
        raise ConfigError(found)
    wanted = plan.config.inversion
    (shard,) = shard_names(wanted.samples, wanted.samples)
    return plan.stream(wanted.dataset, "test") | {"shard": shard}


def surrogate_runs(config: Config, forward: str) -> list[Run]:
    """The run behind a forward map: none for the solver, or for a model that is not trained."""
    dataset = config.inversion.dataset
    seeds = [
        seed
        for experiment in config.running_experiments()
        if experiment.dataset == dataset and forward in experiment.models
        for seed in experiment.seeds
    ]
    return [Run(dataset, forward, min(seeds))] if seeds and forward != SOLVER else []


def observations(plan: Plan) -> Settings:
    wanted = plan.config.inversion
    stream = true_speeds(plan)
    del stream["shard"]
    return with_code(
        "observations",
        speeds=plan.speeds(**stream),
        survey=plan.config.datasets[wanted.dataset].survey(),
        **wanted.model_dump(include={"samples", "frequencies", "noise", "data_tolerance"}),
    )


def invert(plan: Plan, method: str, forward: str) -> Settings:
    config = plan.config
    family = config.training_families[config.datasets[config.inversion.dataset].family]
    return with_code(
        "invert",
        data=observations(plan),
        forward=forward,
        trained_with=plan.digests(surrogate_runs(config, forward)),
        options={
            "method": method,
            "start": config.inversion.start,
            "convention": config.speeds.convention,
            **family.model_dump(mode="json"),
            **getattr(config.inversion, method).model_dump(),
        },
    )


def inversions(plan: Plan) -> Settings:
    wanted = plan.config.inversion
    short = [
        f"{METHOD_LABELS[method]} has {given.members} members and {given.iterations} iterations "
        f"a frequency, in place of {usual.members} and {usual.iterations}."
        for method in wanted.methods
        if (given := getattr(wanted, method)) != (usual := type(given)())
    ]
    for experiment in plan.config.running_experiments():
        is_used = experiment.dataset == wanted.dataset and {*experiment.models} & {*wanted.forwards}
        if is_used and (reduced := reduction_note(plan.config, experiment)):
            short.append(f"Surrogates: {reduced}")
    return with_code(
        "inversions",
        labels=[f"{METHOD_LABELS[method]}, {forward}" for method, forward in trials(plan.config)],
        depth=wanted.depth,
        note=" ".join(short),
    )


def exhibits(config: Config) -> list[Exhibit]:
    if "inversion" not in config.analyses:
        return []
    table = (
        "Wave speeds recovered from noisy surveys, whose data were solved more finely than the "
        "inversions solve. The ratio is the error over that of the constant start. A spread far "
        "below the error shows an overconfident ensemble. Times are on the clock, for all members "
        "together, on at most compute.train_threads cores and beside any other jobs."
    )
    figure = (
        "The true speed, and each inversion's estimate, absolute error and spread. Errors are "
        "scored above the dashed line. The curves are the forward map's misfit at the newest "
        "frequency: the estimate's for L-BFGS, and the members' root mean square for Kalman. "
        "Stars are the final estimate's misfits by the solver."
    )
    return [
        Exhibit(TABLE, "inversion", "Inversions", table, "Remark 6.1"),
        *(
            Exhibit(FIGURE.format(sample=sample), "inversion", f"Test survey {sample}", figure)
            for sample in drawn(config)
        ),
    ]


def faults(config: Config) -> Iterator[str]:
    wanted = config.inversion
    if (dataset := config.datasets.get(wanted.dataset)) is None:
        advice = choices(wanted.dataset, config.datasets)
        yield f"inversion.dataset is {wanted.dataset}, which is not under datasets. {advice}"
        return
    if 2 * wanted.data_tolerance > (own := solver_tolerance(wanted.noise)):
        yield (
            f"inversion.data_tolerance is {wanted.data_tolerance:g}, but at this noise the "
            f"inversions solve to {own:g}, and the data must be finer. Give {own / 2:g} or less."
        )
    family = config.training_families[dataset.family]
    if not isinstance(family, MaternFamily):
        yield f"inversion.dataset has the family {dataset.family}, but the prior must be Matérn."
    elif not (low := family.speed_range[0]) <= wanted.start <= (high := family.speed_range[1]):
        yield f"inversion.start is {wanted.start:g}, outside the family's {low:g} to {high:g} m/s."
    trained = [SOLVER, *(name for name in config.models if surrogate_runs(config, name))]
    for forward in (name for name in wanted.forwards if name != SOLVER):
        if forward not in trained:
            yield (
                f"inversion.forwards names {forward}, which no experiment of run trains on "
                f"{wanted.dataset}. {choices(forward, trained)}"
            )
        elif dataset.real_part:
            yield f"inversion.forwards names {forward}, which learns only the real part."
        elif dataset.frequency not in wanted.frequencies:
            yield (
                f"inversion.frequencies lacks the {dataset.frequency:g} Hz that {forward} is "
                "trained for. Add it."
            )
