"""Mistakes in config files that no longer show once Snakemake has merged them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from wavecast.config.messages import ConfigError
from wavecast.config.schema import Config


def refuse_repeated_keys(files: Iterable[str | os.PathLike[str]]) -> None:
    """YAML keeps only the last of two equal keys, so a repeated section would lose settings."""
    faults = [
        f"{path} {repeat}. Merge the two."
        for path in map(Path, files)
        if path.suffix != ".json"
        for repeat in _repeats(yaml.compose(path.read_bytes()), "")
    ]
    if faults:
        raise ConfigError(faults)


def check_preset(preset: Mapping[str, Any], config: Config) -> None:
    """`preset` is all that the command line gave, over the default config."""
    faults = []
    if "study" not in preset:
        faults.append(
            f"study is not in the preset, whose results would overwrite those of {config.study}. "
            f"Add a line such as `study: mine`, or `study: {config.study}` if you mean that."
        )
    if "run" not in preset:
        faults += [
            f"experiments.{name} would not run. Add a line such as `run: [{name}]`."
            for name in preset.get("experiments", ())
            if name not in config.run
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
