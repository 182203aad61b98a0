"""YAML keeps only the last of two equal keys, so a repeated section would lose settings."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from wavecast.config.messages import ConfigError


def refuse_repeated_keys(files: Iterable[str | os.PathLike[str]]) -> None:
    faults = [
        f"{path} {repeat}. Merge the two."
        for path in map(Path, files)
        if path.suffix != ".json"
        for repeat in _repeats(yaml.compose(path.read_bytes()), "")
    ]
    if faults:
        raise ConfigError(faults)


def _repeats(node: yaml.Node | None, section: str) -> Iterator[str]:
    lines: dict[str, int] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        name, line = f"{section}{key.value}", key.start_mark.line + 1
        if name in lines:
            yield f"gives {name} twice, on lines {lines[name]} and {line}"
        lines[name] = line
        yield from _repeats(value, f"{name}.")
