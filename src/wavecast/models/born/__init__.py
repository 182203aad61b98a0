"""born: an operator that knows the Helmholtz equation, and learns how to approach its solution."""

from wavecast.models.born.model import Born

born = Born

__all__ = ["Born", "born"]
