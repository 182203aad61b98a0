"""Whether one run can start from another's weights. No torch, so that planning can ask."""

from collections.abc import Mapping
from typing import Any

from wavecast.models import is_guest, model_named, model_settings
from wavecast.models.registry import SET_BY_THE_DATA

# They act only in training, and shape no weight.
REGULARISERS = ("drop_path", "input_noise")


def check_start(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> None:
    """Each has a `model`, its `settings` and the description of its `task`, as in a run's record.

    The frequency, the grids and the sources' places may differ: the weights fit regardless.
    """
    name = ours["model"]
    if name == "mean_field":
        raise ValueError("mean_field has no weights to fine-tune.")
    if theirs["model"] != name:
        raise ValueError(f"The start holds the weights of {theirs['model']}, not of {name}.")
    here, there = _shaping(ours), _shaping(theirs)
    differences = [
        f"{key} is {there.get(key)} there and {value} here"
        for key, value in here.items()
        if value != there.get(key)
    ]
    if differences:
        raise ValueError(f"The start's weights do not fit: {'; '.join(differences)}.")


def _shaping(record: Mapping[str, Any]) -> dict[str, Any]:
    """What decides which weights a model has, and what they mean."""
    name, task = record["model"], record["task"]
    # Which of a guest's settings do so shows only when its weights are loaded.
    settings = {} if is_guest(name) else model_settings(name, **record["settings"])
    own = {k: value for k, value in settings.items() if k not in (*SET_BY_THE_DATA, *REGULARISERS)}
    if model_named(name).knows_equation:  # Its weights serve any survey.
        return own
    return own | {
        "the task": task["kind"],
        "the number of dimensions": len(task["shape"]) if "shape" in task else 2,
        "the number of sources": len(task.get("sources", ())),
        "the number of receivers on a line": len(task.get("receivers", ())),
        "real_part": task.get("real_part", False),
    }
