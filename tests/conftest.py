from functools import reduce
from pathlib import Path

import pytest
import yaml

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
def raw_config(merged):
    """The default config, with changes written as YAML."""
    default = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    return lambda *changes: merged(default, *map(yaml.safe_load, changes))
