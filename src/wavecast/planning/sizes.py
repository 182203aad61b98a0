"""How large a study and its jobs are."""

from collections import Counter
from collections.abc import Iterator
from math import prod

from wavecast.config.datasets import Dataset
from wavecast.datasets.shards import shard_samples
from wavecast.models import model_depth, model_settings
from wavecast.planning.landscapes import keeps_snapshots
from wavecast.planning.plan import Plan, Run
from wavecast.planning.sweeps import SweepPlan

SPEED_BYTES, PRESSURE_BYTES, FIELD_BYTES = 4, 8, 4
# The trained weights, and a checkpoint's with AdamW's two moments.
COPIES_OF_WEIGHTS = 4
# Torch, the network, the optimiser and one batch, at the paper's sizes.
TRAINER_MEGABYTES = 3000


def summary(plan: Plan) -> str:
    """One line on the whole study, finished work included."""
    parts = [_experiments(plan)] if plan.config.run else []
    parts += [_sweeps(SweepPlan(plan.config))] if plan.config.run_sweeps else []
    return f"Study {plan.config.study}, in all: {'; '.join(parts)}."


def _experiments(plan: Plan) -> str:
    solves = sum(plan.count(*part) for part in plan.parts())
    # A sample is stored twice: in its shard, and in the assembled data set.
    disk = _shared_speed_bytes(plan) + sum(
        plan.count(name, part) * _own_bytes(plan.config.datasets[name])
        for name, part in plan.parts()
    )
    steps = sum(
        plan.config.training_of(model).epochs * plan.config.samples_of(dataset, model)["train"]
        for dataset, model, _ in plan.runs
    )
    return (
        f"{_so_many(solves, 'solve')} "
        f"({disk / 1e9:,.2f} GB on disk), {_so_many(len(plan.runs), 'training')} "
        f"({_so_many(steps, 'sample-step')}), "
        f"{_so_many(sum(map(len, plan.evaluations.values())), 'evaluation')}"
    )


def _sweeps(sweeps: SweepPlan) -> str:
    data, trials = [sweeps.data(name) for name in sweeps.datasets], sweeps.all_trials()
    steps = 0
    for setup, count in Counter(trial[:3] for trial in trials).items():
        own, training = sweeps.data(setup[0]), sweeps.training(*setup)
        pairs = own.entry.samples.train * (own.frames - 1)
        steps += count * training.epochs * min(pairs, training.max_training_samples or pairs)
    values = sum(each.entry.samples.pool * each.frames * prod(each.shape) for each in data)
    return (
        f"in sweeps, {_so_many(sum(each.entry.samples.pool for each in data), 'solution')} "
        f"({2 * FIELD_BYTES * values / 1e9:,.2f} GB on disk) and {_so_many(len(trials), 'trial')} "
        f"(up to {_so_many(steps, 'sample-step')})"
    )


def further_sizes(plan: Plan) -> Iterator[str]:
    """A line for each large thing that the summary leaves out."""
    if (stored := sum(_run_bytes(plan, run) for run in plan.runs)) >= 1e9:
        yield f"Weights, checkpoints and snapshots take about {stored / 1e9:,.0f} GB more."
    if plan.config.analyses:
        yield f"Not counted: the computing for {', '.join(plan.config.analyses)}."


def training_megabytes(plan: Plan, dataset: str) -> int:
    """The trainer holds both splits in memory, with the speed on the wavefields' grid."""
    entry = plan.config.datasets[dataset]
    sample = SPEED_BYTES * prod(entry.wavefield_grid) + _pressure_bytes(entry)
    return TRAINER_MEGABYTES + (entry.samples.train + entry.samples.validation) * sample // 10**6


def trial_megabytes(sweeps: SweepPlan, fields: str, model: str, depth: int) -> int:
    """Both splits' pairs, and a batch's hidden fields, of which a piece keeps 4 GB at most."""
    data, settings = sweeps.data(fields), sweeps.network(fields, model, depth)
    field = FIELD_BYTES * prod(data.shape)
    pairs = (data.entry.samples.train + data.entry.samples.validation) * (data.frames - 1)
    hidden = 12 * sweeps.training(fields, model, depth).batch_size * settings["width"] * depth
    kept = hidden * field if settings.get("batch_norm") else min(hidden * field, 4 * 10**9)
    return TRAINER_MEGABYTES + (2 * pairs * field + kept) // 10**6


def _run_bytes(plan: Plan, run: Run) -> int:
    """From the Fourier modes' weights, which are nearly all that a network has."""
    name, own = plan.config.architecture(run.model), plan.config.models[run.model].settings
    settings = model_settings(name, **own)
    per_block = 2 * (settings.get("modes", 0) * settings.get("width", 0)) ** 2  # complex numbers
    snapshots = keeps_snapshots(plan.config, *run) * (plan.config.training_of(run.model).epochs + 1)
    return 8 * per_block * model_depth(name, **own) * (COPIES_OF_WEIGHTS + snapshots)


def _shared_speed_bytes(plan: Plan) -> int:
    """Data sets with one family and grid share their shards of speeds."""
    shards = {
        (*plan.stream(name, part).values(), shard): prod(plan.config.datasets[name].speed_grid)
        for name, part in plan.parts()
        for shard in plan.shards(name, part)
    }
    return SPEED_BYTES * sum(len(shard_samples(key[-1])) * nodes for key, nodes in shards.items())


def _own_bytes(entry: Dataset) -> int:
    return SPEED_BYTES * prod(entry.speed_grid) + 2 * _pressure_bytes(entry)


def _pressure_bytes(entry: Dataset) -> int:
    return PRESSURE_BYTES * len(entry.sources) * prod(entry.receiver_shape)


def _so_many(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
