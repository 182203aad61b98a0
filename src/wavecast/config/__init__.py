"""The workflow's one config: its keys, their values, and what to say when they are wrong."""

from wavecast.config.messages import ConfigError, parse_config
from wavecast.config.schema import Config

__all__ = ["Config", "ConfigError", "parse_config"]
