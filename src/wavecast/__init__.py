"""Train neural operators on wave physics and learn where they fail."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wavecast.fields import sample_speeds
    from wavecast.models import build_model
    from wavecast.prediction import load
    from wavecast.solvers import solve

__all__ = ["build_model", "load", "sample_speeds", "solve"]

# Lazy, so that neither the Snakefile nor a NumPy solve pays for importing torch.
_HOMES = {
    "build_model": "models",
    "load": "prediction",
    "sample_speeds": "fields",
    "solve": "solvers",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wavecast' has no attribute {name!r}")
    return getattr(import_module(f"wavecast.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
