"""Users' velocity files."""

from wavecast.velocity.reading import read_velocity

__all__ = ["read_velocity"]
