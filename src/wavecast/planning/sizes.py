"""How large a study and its jobs are."""

from collections.abc import Iterator
from math import isfinite, prod

from wavecast.config.datasets import Dataset
from wavecast.config.training import Training
from wavecast.datasets.shards import shard_samples
from wavecast.planning.field_data import FieldData
from wavecast.planning.landscapes import keeps_snapshots
from wavecast.planning.networks import run_network, trial_network
from wavecast.planning.plan import Plan
from wavecast.planning.sweeps import SweepPlan
from wavecast.report.labels import counted

SPEED_BYTES, PRESSURE_BYTES, FIELD_BYTES = 4, 8, 4
# The trained weights, and a checkpoint's with AdamW's two moments.
COPIES_OF_WEIGHTS = 4


def summary(plan: Plan) -> str:
    """One line on the whole study, finished work included."""
    parts = [_experiments(plan)] if plan.config.run else []
    parts += [_sweeps(SweepPlan(plan.config))] if plan.config.run_sweeps else []
    return f"Study {plan.config.study}, in all: {'; '.join(parts)}."


def _experiments(plan: Plan) -> str:
    solves = sum(plan.count(*part) for part in plan.parts())
    # A sample is stored twice: in its shard, and in the assembled data set.
    disk = _shared_speed_bytes(plan) + sum(
        plan.count(name, part) * size(plan.config.datasets[name])
        for name, part in plan.parts()
        for size in (pressure_bytes, sample_bytes)
    )
    steps = sum(
        plan.config.training_of(model).epochs * plan.config.samples_of(dataset, model)["train"]
        for dataset, model, _ in plan.runs
    )
    return (
        f"{counted(solves, 'solve')} "
        f"({disk / 1e9:,.2f} GB on disk), {counted(len(plan.runs), 'training')} "
        f"({counted(steps, 'sample-step')}), "
        f"{counted(sum(map(len, plan.evaluations.values())), 'evaluation')}"
    )


def _sweeps(sweeps: SweepPlan) -> str:
    data, trials = [sweeps.data(name) for name in sweeps.datasets], sweeps.trial_counts()
    steps = sum(
        count * sweeps.training(*setup).epochs * trial_pairs(sweeps, *setup)
        for setup, count in trials.items()
    )
    disk = 2 * sum(each.entry.samples.pool * solution_bytes(each) for each in data)
    return (
        f"in sweeps, {counted(sum(each.entry.samples.pool for each in data), 'solution')} "
        f"({disk / 1e9:,.2f} GB on disk) and {counted(trials.total(), 'trial')} "
        f"(up to {counted(steps, 'sample-step')})"
    )


def further_sizes(plan: Plan) -> Iterator[str]:
    """A line for each large thing that the summary leaves out."""
    if (stored := sum(filter(isfinite, _weight_bytes(plan)))) >= 1e9:
        yield f"Weights, checkpoints and snapshots take about {stored / 1e9:,.0f} GB more."
    if plan.config.analyses:
        yield f"That leaves out {', '.join(plan.config.analyses)}, which `wavecast plan` counts."


def copies(recipe: Training) -> int:
    """Of a run's weights on disk. Early stopping also keeps the best so far."""
    return COPIES_OF_WEIGHTS + bool(recipe.patience)


def run_copies(plan: Plan, dataset: str, model: str, seed: int) -> int:
    recipe = plan.config.training_of(model)
    return copies(recipe) + keeps_snapshots(plan.config, dataset, model, seed) * (recipe.epochs + 1)


def trial_pairs(sweeps: SweepPlan, fields: str, model: str, depth: int) -> int:
    """Those of an epoch."""
    data = sweeps.data(fields)
    pairs = data.entry.samples.train * (data.frames - 1)
    return min(pairs, sweeps.training(fields, model, depth).max_training_samples or pairs)


def solution_bytes(data: FieldData) -> int:
    return FIELD_BYTES * data.frames * prod(data.shape)


def _weight_bytes(plan: Plan) -> Iterator[float]:
    for run in plan.runs:
        yield run_network(plan, *run[:2]).weight_bytes * run_copies(plan, *run)
    sweeps = SweepPlan(plan.config)
    for setup, count in sweeps.trial_counts().items():
        yield count * trial_network(sweeps, *setup).weight_bytes * copies(sweeps.training(*setup))


def _shared_speed_bytes(plan: Plan) -> int:
    """Data sets with one family and grid share their shards of speeds."""
    shards = {
        (*plan.stream(name, part).values(), shard): prod(plan.config.datasets[name].speed_grid)
        for name, part in plan.parts()
        for shard in plan.shards(name, part)
    }
    return SPEED_BYTES * sum(len(shard_samples(key[-1])) * nodes for key, nodes in shards.items())


def sample_bytes(entry: Dataset) -> int:
    return SPEED_BYTES * prod(entry.speed_grid) + pressure_bytes(entry)


def pressure_bytes(entry: Dataset) -> int:
    return PRESSURE_BYTES * len(entry.sources) * prod(entry.receiver_shape)
