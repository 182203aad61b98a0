"""The settings, versions and time that made a study, with nothing that names the machine."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import pandas as pd
import yaml

from wavecast.report.markup import TextTable

PACKAGES = ("wavecast", "torch", "numpy", "scipy", "numba", "zarr", "matplotlib", "snakemake")


def versions() -> dict[str, str]:
    system = f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    return {name: version(name) for name in PACKAGES} | {"Python": system}


def settings_text(config: Mapping[str, Any]) -> str:
    """As YAML, with each absolute path cut to its file's name."""
    return yaml.safe_dump(
        _without_folders(config), sort_keys=False, default_flow_style=None, allow_unicode=True
    )


def time_table(jobs: Sequence[Mapping[str, Any]]) -> TextTable | None:
    """A row a stage, the longest first, from the records of `stages.job_times`."""
    if not jobs:
        return None
    times = pd.DataFrame(jobs).assign(jobs=1).groupby("stage")[["jobs", "seconds", "core_seconds"]]
    stages = times.sum().sort_values("seconds", ascending=False)

    def row(name: str, count: float, *seconds: float) -> list[str]:
        return [name, f"{count:,.0f}", *map(duration, seconds)]

    groups = [(heading, [""]) for heading in ("Jobs", "On the clock", "On the CPU's cores")]
    rows = [row(*values) for values in stages.itertuples()]
    return TextTable("", "", "Stage", groups, rows, [row("In all", *stages.sum())])


def duration(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        return "{} min {:02} s".format(*divmod(round(seconds), 60))
    return "{:,} h {:02} min".format(*divmod(round(seconds / 60), 60))


def _without_folders(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_folders(item) for item in value]
    if isinstance(value, str) and (PurePath(value).is_absolute() or value.startswith("~")):
        return f"…/{PurePath(value).name}"
    return value
