"""How large a study and its jobs are."""

from math import prod

from wavecast.planning.plan import Plan

SPEED_BYTES, PRESSURE_BYTES = 4, 8
# Torch, the network, the optimiser and one batch, at the paper's sizes.
TRAINER_MEGABYTES = 3000


def summary(plan: Plan) -> str:
    """One line on the whole study, finished work included."""
    solves = sum(plan.count(*part) for part in plan.parts())
    # A sample is stored twice: in its shard, and in the assembled data set.
    disk = 2 * sum(
        plan.count(name, part) * _stored_bytes(plan, name) for name, part in plan.parts()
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
    sample = (SPEED_BYTES + PRESSURE_BYTES * len(entry.sources)) * prod(entry.wavefield_grid)
    return TRAINER_MEGABYTES + (entry.samples.train + entry.samples.validation) * sample // 10**6


def _stored_bytes(plan: Plan, dataset: str) -> int:
    entry = plan.config.datasets[dataset]
    wavefields = len(entry.sources) * prod(entry.wavefield_grid)
    return SPEED_BYTES * prod(entry.speed_grid) + PRESSURE_BYTES * wavefields


def _so_many(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
