"""Refuse, before any job, fine-tuning from weights that will not be there, or will not fit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wavecast.arguments import choices
from wavecast.config import Config
from wavecast.planning.plan import Plan, Run
from wavecast.training.records import finished_run
from wavecast.training.starts import check_start


def faults(config: Config) -> Iterator[str]:
    plan = Plan(config)
    for run in plan.runs:
        if config.models[run.model].start_from is not None:
            try:
                check_start(_outline(config, run), _start(plan, run))
            except ValueError as error:
                yield f"models.{run.model}.start_from, on {run.dataset}: {error}"
    for sweep in config.run_sweeps:
        for model in config.sweeps[sweep].models:
            if config.models[model].start_from is not None:
                yield f"sweeps.{sweep} names {model}, which has start_from. A sweep starts afresh."


def _start(plan: Plan, run: Run) -> dict[str, Any]:
    config = plan.config
    if isinstance(path := config.models[run.model].start_from, str):
        return _stored(config, path)
    (parent,), line = plan.parents(*run), [run]
    for section, name in (("models", parent.model), ("datasets", parent.dataset)):
        if name not in (known := getattr(config, section)):
            raise ValueError(f"{name} is not under {section}. {choices(name, known)}")
    while line[-1] in plan.runs and (parents := plan.parents(*line[-1])):
        if parents[0] in line:
            names = " from ".join(each.model for each in (*line, *parents))
            raise ValueError(f"The starts go in a circle: {names}. Name another entry or dataset.")
        line += parents
    if parent not in plan.runs:
        raise ValueError(
            f"No experiment in run trains {parent.model} on {parent.dataset} from seed "
            f"{parent.seed}. Add one, or give the folder of a finished run."
        )
    return _outline(config, parent)


def _stored(config: Config, path: str) -> dict[str, Any]:
    place = Path(path).expanduser()
    if path in config.models and not place.exists():
        raise ValueError(f"There is no folder {path}. For that entry, write {{entry: {path}}}.")
    if place.resolve().is_relative_to(Path("results", config.study).resolve()):
        raise ValueError(
            f"{path} is a result of this study, which may be replaced while it runs. Name it as "
            "{entry: ..., dataset: ...}, or copy it elsewhere."
        )
    return finished_run(place).record


def _outline(config: Config, run: Run) -> dict[str, Any]:
    """As much of a run's record as `check_start` reads."""
    data = config.datasets[run.dataset]
    task = {"kind": "wavefield", "sources": data.sources, "real_part": data.real_part}
    if data.receivers:
        task |= {"kind": "survey", "receivers": data.receivers.points()}
    settings = config.models[run.model].settings
    return {"model": config.architecture(run.model), "settings": settings, "task": task}
