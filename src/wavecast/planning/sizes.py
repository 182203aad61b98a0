"""How large a study and its jobs are."""

from math import prod

from wavecast.config.datasets import Dataset
from wavecast.datasets.shards import shard_samples
from wavecast.planning.plan import Plan

SPEED_BYTES, PRESSURE_BYTES = 4, 8
# Torch, the network, the optimiser and one batch, at the paper's sizes.
TRAINER_MEGABYTES = 3000


def summary(plan: Plan) -> str:
    """One line on the whole study, finished work included."""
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
        f"Study {plan.config.study}, in all: {_so_many(solves, 'solve')} "
        f"({disk / 1e9:,.2f} GB on disk), {_so_many(len(plan.runs), 'training')} "
        f"({_so_many(steps, 'sample-step')}), "
        f"{_so_many(sum(map(len, plan.evaluations.values())), 'evaluation')}."
    )


def training_megabytes(plan: Plan, dataset: str) -> int:
    """The trainer holds both splits in memory, with the speed on the wavefields' grid."""
    entry = plan.config.datasets[dataset]
    sample = SPEED_BYTES * prod(entry.wavefield_grid) + _pressure_bytes(entry)
    return TRAINER_MEGABYTES + (entry.samples.train + entry.samples.validation) * sample // 10**6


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
