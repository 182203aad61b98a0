"""Refuse to score a model on a part of a velocity file that it, or its start, has learned from."""

from collections.abc import Iterator, Mapping
from typing import Any

from wavecast.config import Config
from wavecast.planning.plan import Plan

type Region = Mapping[str, Any]

USES = {"train": "trains", "validation": "validates"}
# In m/s: what saving in km/s with two decimals loses, and rounding both to whole numbers.
ROUNDING = 6


def faults(config: Config) -> Iterator[str]:
    plan = Plan(config)
    for name in config.run:
        experiment = config.experiments[name]
        dataset, parts = experiment.dataset, ["validation", "test", *config.families_of(experiment)]
        held_out = [region for part in parts for region in plan.regions(dataset, part)]
        own = plan.regions(dataset, "train") + plan.regions(dataset, "validation")
        learners = {f"datasets.{dataset}": own} | {
            f"the start of models.{model}": plan.seen_before(dataset, model)
            for model in experiment.models
        }
        for learner, regions in learners.items():
            for held in held_out:
                if seen := next((each for each in regions if _leaks(each, held)), None):
                    yield (
                        f"{_key(config, dataset, held['part'])} reaches {_place(held)} of "
                        f"{held['file']}, but {learner} {USES[seen['part']]} on {_place(seen)} of "
                        f"that model. {_advice(plan, name, held)}"
                    )


def _leaks(seen: Region, held: Region) -> bool:
    """Whether they share a node of one model, however its file is named or read."""
    if seen["part"] == held["part"]:  # Validation may be repeated on the same region.
        return False
    return _same_model(seen, held) and all(
        seen[axis][0] <= held[axis][1] and held[axis][0] <= seen[axis][1]
        for axis in ("columns", "rows")
    )


def _key(config: Config, dataset: str, part: str) -> str:
    return f"families.{part}" if part in config.families else f"The {part} split of {dataset}"


def _place(region: Region) -> str:
    return "x = {:g} to {:g} m, z = {:g} to {:g} m".format(*region["x"], *region["z"])


def _same_model(one: Region, other: Region) -> bool:
    if one["shape"] != other["shape"]:
        return False
    same_file = all(one[key] == other[key] for key in ("file", "variable"))
    speeds = zip(one["probe"], other["probe"], strict=True)
    return same_file or all(abs(a - b) <= ROUNDING for a, b in speeds)


def _advice(plan: Plan, experiment: str, held: Region) -> str:
    if held["part"] not in plan.config.families:
        return "Part them with x_range or z_range."
    tests = plan.regions(plan.config.experiments[experiment].dataset, "test")
    same = [test["x"] for test in tests if _same_model(test, held)]
    example = ", such as the test split's [{:.10g}, {:.10g}]".format(*same[0]) if same else ""
    return (
        f"Give the family an x_range outside the training's{example}; or leave it out of "
        f"experiments.{experiment}.families."
    )
