"""From Snakemake's merged config to the checked plan, and the lines that announce it."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from wavecast.config import presets
from wavecast.config.files import check_files
from wavecast.planning.checks import checked_config
from wavecast.planning.plan import Plan
from wavecast.planning.sizes import further_sizes, summary

if TYPE_CHECKING:
    from snakemake.settings.types import ConfigSettings


def checked_plan(
    merged: Mapping[str, Any], given: "ConfigSettings", files: Iterable[str | os.PathLike[str]]
) -> Plan:
    """`given` is what the command line gave. Raises ConfigError."""
    check_files(files)
    preset = given.overwrite_config
    selected = presets.with_preset_defaults(preset, merged) if given.configfiles else merged
    config = presets.with_capped_epochs(preset, checked_config(selected))
    if given.configfiles:
        presets.check_preset(preset, config)
    return Plan(config)


def announcement(plan: Plan, given: "ConfigSettings") -> str:
    overruled = presets.overruled_notices(given.overwrite_config, plan.config)
    return "\n".join([summary(plan), *further_sizes(plan), *overruled])
