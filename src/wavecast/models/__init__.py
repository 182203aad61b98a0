"""Neural operators. Their names and settings can be checked without importing torch."""

from wavecast.models.guest_settings import is_guest
from wavecast.models.registry import (
    MODELS,
    build_model,
    check_grid,
    model_depth,
    model_named,
    model_settings,
    sees_full_speed,
)

__all__ = [
    "MODELS",
    "build_model",
    "check_grid",
    "is_guest",
    "model_depth",
    "model_named",
    "model_settings",
    "sees_full_speed",
]
