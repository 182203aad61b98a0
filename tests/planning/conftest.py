import pytest

from wavecast.planning.checks import checked_config
from wavecast.planning.plan import Plan


@pytest.fixture(scope="session")
def plan_of(raw_config):
    """The checked plan of a preset, which is written as pieces of YAML."""
    return lambda *changes: Plan(checked_config(raw_config(*changes)))
