"""Random wave-speed models."""

from wavecast.fields.speeds import sample_speeds

__all__ = ["sample_speeds"]
