"""Users' own networks, known here by name alone: nothing in this module imports one.

A guest's name is an import path, like "my_net:Net". Its own settings stand apart, under `keywords`,
so that nothing mistakes a guest's `modes` or `width` for those of a built-in model.
"""

import json
import os
import re
from collections.abc import Collection, Mapping
from typing import Any

IMPORT_PATH = r"(?:[A-Za-z_]\w*\.)*[A-Za-z_]\w*:[A-Za-z_]\w*"
# The environment variable that allows guests, as `allow=` does. The workflow sets it for its jobs.
ALLOWED = "WAVECAST_ALLOW"
# A constructor that names one of these is given the task's value, unless a setting gives another.
OFFERED = ("in_channels", "out_channels", "dimensions")
# Without an output_shape, the answer lies on the input's grid.
USUAL_TASK = {
    "input": "speed",
    "in_channels": 1,
    "out_channels": 2,
    "dimensions": 2,
    "output_shape": None,
}


def is_guest(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(IMPORT_PATH, name) is not None


def module_of(name: str) -> str:
    return name.partition(":")[0]


def guest_settings(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """What `model_settings` gives for a guest. It may be given that again, with changes."""
    given = dict(settings)
    keywords, from_task = given.pop("keywords", {}), given.pop("from_task", {})
    depth_keyword = given.pop("depth_keyword", "depth")
    if not isinstance(keywords, Mapping):
        raise ValueError(f"keywords of {name} is {keywords!r}, but must map names to values.")
    if not isinstance(depth_keyword, str) or not depth_keyword.isidentifier():
        raise ValueError(
            f"depth_keyword of {name} is {depth_keyword!r}, but must name one of its arguments."
        )
    if "depth" in given:
        given[depth_keyword] = given.pop("depth")
    return {
        "keywords": {key: _plain(name, key, value) for key, value in {**keywords, **given}.items()},
        "depth_keyword": depth_keyword,
        "from_task": _plain(name, "from_task", {**USUAL_TASK, **from_task}),
    }


def guest_depth(settings: Mapping[str, Any]) -> int:
    """0 if the settings do not say."""
    depth = settings["keywords"].get(settings["depth_keyword"])
    return depth if type(depth) is int else 0


def require_allowed(name: str, allow: str | Collection[str], file: object) -> None:
    """A file is only data. To import and call what it names is for the user to decide."""
    allowed = {allow} if isinstance(allow, str) else set(allow)
    if name not in allowed | set(os.environ.get(ALLOWED, "").replace(",", " ").split()):
        raise ValueError(
            f"{file} holds the weights of {name}, which is not part of wavecast. Loading them "
            f"imports {module_of(name)} and calls it with the file's settings. If you trust both, "
            f'say so: wavecast.load(run, allow="{name}"), or set the environment variable '
            f"{ALLOWED}={name}."
        )


def _plain(name: str, key: str, value: Any) -> Any:
    """As it will come back from a weights file, so that loading builds what training built."""
    try:
        return json.loads(json.dumps(value, sort_keys=True))
    except TypeError:
        raise ValueError(
            f"{key} of {name} is {value!r}, but must be a number, text, true, false, null, or a "
            "list or section of those. For anything else, name a function that builds the network."
        ) from None
