"""Train neural operators on wave physics and learn where they fail."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wavecast.collector import seldom_collecting

if TYPE_CHECKING:
    from wavecast.fields import sample_speeds
    from wavecast.fields.geology import sample_geology
    from wavecast.inversion.estimate import Estimate
    from wavecast.inversion.observations import Observations
    from wavecast.inversion.recovery import invert
    from wavecast.models import build_model
    from wavecast.prediction import load
    from wavecast.solvers import solve
    from wavecast.velocity import read_velocity

__all__ = [
    "Estimate",
    "Observations",
    "build_model",
    "invert",
    "load",
    "read_velocity",
    "sample_geology",
    "sample_speeds",
    "solve",
]

# Lazy, so that neither the Snakefile nor a NumPy solve pays for importing torch.
_HOMES = {
    "Estimate": "inversion.estimate",
    "Observations": "inversion.observations",
    "build_model": "models",
    "invert": "inversion.recovery",
    "load": "prediction",
    "read_velocity": "velocity",
    "sample_geology": "fields.geology",
    "sample_speeds": "fields",
    "solve": "solvers",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wavecast' has no attribute {name!r}")
    with seldom_collecting():
        return getattr(import_module(f"wavecast.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
