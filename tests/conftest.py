from functools import reduce
from pathlib import Path

import pytest
import yaml

from wavecast.config.presets import with_preset_defaults

ROOT = Path(__file__).parents[1]


def _merged(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def merged():
    """Merge configs as Snakemake does: sections key by key, lists whole."""
    return lambda *configs: reduce(_merged, configs)


@pytest.fixture(scope="session")
def default_config():
    return yaml.safe_load((ROOT / "config/config.yaml").read_text())


@pytest.fixture(scope="session")
def raw_config(merged, default_config):
    """The default config under a preset, which is written as pieces of YAML."""

    def under(*changes):
        preset = merged({}, *map(yaml.safe_load, changes))
        return with_preset_defaults(preset, merged(default_config, preset))

    return under
