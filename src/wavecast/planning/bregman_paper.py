"""How a sweep stands to those of "A Bregman proximal viewpoint on neural operators"."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from wavecast.equations.registry import EQUATIONS, equation_settings
from wavecast.models import is_guest, model_named, model_settings
from wavecast.planning.field_data import FieldData
from wavecast.planning.paper import SAMPLES
from wavecast.planning.sweeps import Setup, SweepPlan
from wavecast.report.sweeps import published

# The times of each data set's frames, and the variable that it follows if there is a choice.
PROBLEMS: dict[str, tuple[list[float] | None, str | None]] = {
    published.ADVECTION: ([0, 2], None),
    published.BURGERS: ([0, 2], None),
    published.VISCOUS_BURGERS: ([0, 1], None),
    published.NS_1D: ([0.1, 0.15], "velocity"),
    published.NS_3: ([10, 50], None),
    published.NS_4: ([10, 20], None),
    published.DARCY: (None, None),
}
ROLLOUT_TIMES = [step / 4 for step in range(9)]
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "FNO": ("fno_plain", {}),
    "FNO + BN": ("fno_plain", {"batch_norm": True}),
    "BFNO": ("bfno", {}),
    "BFNO + BN": ("bfno", {"batch_norm": True}),
    "BFNO ReLU": ("bfno", {"activation": "squareplus"}),
    "ResFNO": ("resfno", {}),
    "F-FNO": ("ffno", {}),
    "F-FNO base": ("ffno", {"normalise": True, "input_noise": 0.01}),
    "WNO": ("wno", {}),
    "BWNO": ("bwno", {}),
}
# Settings that leave an equation, or a model, the same in kind.
LOOSENESS = ("tolerance", "longest_step")
RESOLUTION = ("cells", "points", *LOOSENESS)
SIZES = ("width", "hidden", "modes", "expansion")
# The sweep sets the first, and the paper does not give the others.
OPEN = ("depth", "padding", "wavelet", "levels")

SPLITS, EPOCHS, RATES, UNCLIPPED_DEPTH = 4, 2000, 4, 16
TRAINING_SAMPLES, HELD_OUT, BATCH = {1: 8000, 2: 1000}, 1000, {1: 128, 2: 32}
RECIPE = {"validate_every": 5, "patience": 100, "min_improvement": 1e-3, "decay_factor": 1}
RECIPE |= {"weight_decay": 0, "warmup_epochs": 0, "summed_loss": True}
FACTORISED_RECIPE = {"batch_size": 16, "patience": 250}
BASE_RECIPE = {"weight_decay": 1e-4, "warmup_epochs": 8}  # at one rate


def paper_dataset(data: FieldData) -> str | None:
    """The paper's name for this data set, by its settings and on whatever grid."""
    times, variable = PROBLEMS.get(data.equation, (None, None))
    is_alike = data.entry.times == times and (not variable or data.entry.variable == variable)
    return data.equation if is_alike and _has_papers_equation(data) else None


def is_papers_rollout(data: FieldData) -> bool:
    is_alike = data.equation == published.BURGERS and data.entry.times == ROLLOUT_TIMES
    return is_alike and _has_papers_equation(data)


def has_papers_grid(data: FieldData) -> bool:
    return data.equation in EQUATIONS and set(data.shape) == {_defaults(data)["points"]}


def paper_model(plan: SweepPlan, entry: str) -> str | None:
    """The paper's name for an entry of `models`, by its settings and at whatever size."""
    ours = _kind(plan.config.architecture(entry), plan.config.models[entry].settings)
    return next((name for name, model in MODELS.items() if _kind(*model) == ours), None)


def reduction_note(plan: SweepPlan, setups: Sequence[Setup]) -> str:
    """Sentences on everything that is smaller than in the paper, or else unlike it."""
    cuts, others = _shortfalls(plan, setups), []
    for setup in setups:
        for ours, full in _network_sizes(plan, setup):
            cuts += ["smaller networks"] * (ours < full)
            others += ["larger networks"] * (ours > full)
        others += _recipe_changes(plan, setup)
    for data in map(plan.data, dict.fromkeys(setup.fields for setup in setups)):
        if data.equation in EQUATIONS:
            cuts += ["coarser grids"] * (min(data.shape) < _defaults(data)["points"])
            others += ["finer grids"] * (max(data.shape) > _defaults(data)["points"])
            cuts += ["rougher solves"] * (not data.file and _is_rougher(data))
    sentences = {
        "Reduced run, against the Bregman paper's": "; ".join(dict.fromkeys(cuts)),
        "Unlike the Bregman paper's": ", ".join(dict.fromkeys(others)),
    }
    return " ".join(f"{start}: {listed}." for start, listed in sentences.items() if listed)


def _shortfalls(plan: SweepPlan, setups: Sequence[Setup]) -> list[str]:
    """The counts in which the data sets differ, each with their names; then those of all."""
    short = {
        fields: _least_counts(plan, [setup for setup in setups if setup.fields == fields])
        for fields in dict.fromkeys(setup.fields for setup in setups)
    }
    first, *others = short.values()
    shared = [cut for cut in first if all(cut in cuts for cuts in others)]
    alike: dict[str, list[str]] = {}
    for fields, cuts in short.items():
        if own := ", ".join(cut for cut in cuts if cut not in shared):
            alike.setdefault(own, []).append(fields)
    return [f"{own} ({', '.join(names)})" for own, names in alike.items()] + shared


def _least_counts(plan: SweepPlan, setups: Sequence[Setup]) -> list[str]:
    """Of each count on one data set, the least among its models, if that falls short."""
    by_kind = zip(*(_counts(plan, setup) for setup in setups), strict=True)
    least = (min(counts, key=lambda count: count[1] / count[2]) for counts in by_kind)
    return [f"{ours:,} of {full:,} {what}" for what, ours, full in least if ours < full]


def _is_rougher(data: FieldData) -> bool:
    ours, full = data.settings, _defaults(data)
    return ours["cells"] < full["cells"] or any(ours[k] > full[k] for k in LOOSENESS if k in full)


def _has_papers_equation(data: FieldData) -> bool:
    """A file is taken at its entry's word."""
    if data.equation not in PROBLEMS:
        return False
    own, usual = data.settings, _defaults(data)
    return all(own[key] == usual[key] for key in own.keys() - {"times", *RESOLUTION})


def _defaults(data: FieldData) -> dict[str, Any]:
    """An equation's defaults are the paper's."""
    return equation_settings(data.equation)


def _kind(architecture: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    whole = model_settings(architecture, **settings)
    kept = {key: value for key, value in whole.items() if key not in SIZES + OPEN}
    return model_named(architecture).module, kept


def _counts(plan: SweepPlan, setup: Setup) -> list[tuple[str, int, int]]:
    """What is counted, our count, and the paper's."""
    data, training = plan.data(setup.fields), plan.training(*setup)
    samples = data.entry.samples.model_dump()
    caps = {"train": training.max_training_samples, "validation": training.max_validation_samples}
    for split, pairs in caps.items():
        if pairs:
            samples[split] = min(samples[split], ceil(pairs / (data.frames - 1)))
    full = dict.fromkeys(SAMPLES, HELD_OUT) | {"train": TRAINING_SAMPLES[len(data.shape)]}
    rates = 1 if paper_model(plan, setup.model) == "F-FNO base" else RATES
    return [
        *((what, samples[split], full[split]) for split, what in SAMPLES.items()),
        ("random splits", len(plan.seeds), SPLITS),
        ("epochs", training.epochs, EPOCHS),
        ("learning rates", len(plan.rates(setup.model)), rates),
    ]


def _network_sizes(plan: SweepPlan, setup: Setup) -> list[tuple[int, int]]:
    """Ours, and the architecture's defaults, which are the paper's."""
    if is_guest(architecture := plan.config.architecture(setup.model)):
        return []
    ours = plan.network(*setup)
    full = model_settings(architecture, dimensions=ours["dimensions"])
    return [(ours[key], full[key]) for key in SIZES if key in full]


def _recipe_changes(plan: SweepPlan, setup: Setup) -> list[str]:
    theirs = {
        "batch_size": BATCH[len(plan.data(setup.fields).shape)],
        "clip": 1 if setup.depth > UNCLIPPED_DEPTH else None,
        **RECIPE,
    }
    if model_named(plan.config.architecture(setup.model)).module == "factorised":
        theirs |= FACTORISED_RECIPE
    if paper_model(plan, setup.model) == "F-FNO base":
        theirs |= BASE_RECIPE
    ours = plan.training(*setup)
    return [key for key, value in theirs.items() if getattr(ours, key) != value]
