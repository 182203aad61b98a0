"""Turn pydantic's findings into sentences that name the key and the fix."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from wavecast.arguments import choices
from wavecast.config.schema import Config

MOST_FAULTS = 10
REQUIREMENTS = {
    "dict_type": "must be a section of keys and values",
    "model_type": "must be a section of keys and values",
    "list_type": "must be a list, in square brackets",
    "too_short": "must have {min_length} or more entries",
    "string_too_short": "must not be empty",
    "string_type": "must be text. Put it in quotes",
    "int_parsing": "must be a whole number, in digits alone",
    "int_from_float": "must be a whole number",
    "int_type": "must be a whole number",
    "float_parsing": "must be a number, without a unit",
    "float_type": "must be a number",
}


class ConfigError(ValueError):
    def __init__(self, faults: Iterable[str]):
        distinct = list(dict.fromkeys(faults))
        lines = distinct[:MOST_FAULTS]
        if len(distinct) > MOST_FAULTS:
            lines.append(f"... and {len(distinct) - MOST_FAULTS} more.")
        super().__init__("\n  ".join(["The config cannot run:", *lines]))


def parse_config(raw: Mapping[str, Any]) -> Config:
    """Check each key and value on its own. `wavecast.planning.checks` checks them together."""
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise ConfigError(map(_sentence, error.errors())) from None


def _sentence(error: ErrorDetails) -> str:
    location, value = error["loc"], reprlib.repr(error["input"])
    if error["type"] == "invalid_key" and isinstance(error["input"], int):
        return f"{_key(location[:-1])}.{value} is not a setting. Write numbers without commas."
    if error["type"] in ("extra_forbidden", "invalid_key"):
        known = _keys_under(location[:-1])
        return f"{_key(location[:-1] + (str(location[-1]),))} is not a setting. " + choices(
            location[-1], known
        )
    if error["type"] == "missing":
        return f"{_key(location)} is missing. Add it, or correct the name above it."
    requirement = REQUIREMENTS.get(error["type"], "").format(**error.get("ctx", {})) or (
        error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    )
    if location[-1:] == ("[key]",):
        return f"{_key(location[:-2])} has an entry {value}, but that {requirement}."
    return f"{_key(location)} is {'empty' if value == 'None' else value}, but {requirement}."


def _key(location: tuple[int | str, ...]) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")


def _keys_under(location: tuple[int | str, ...]) -> Collection[str]:
    section: Any = Config
    for part in location:
        entries = get_args(section)
        section = entries[1] if entries else section.model_fields[part].annotation
    return section.model_fields
