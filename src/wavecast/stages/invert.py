"""Recover each survey's speed, by one method through one forward map."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from wavecast.inversion.recovery import Forward, invert
from wavecast.prediction import load
from wavecast.stages.weights import require_current


def run(
    settings: dict[str, Any],
    *,
    surveys: list[Path],
    weights: list[Path],
    estimates: list[Path],
    device: str,
) -> None:
    require_current(weights, settings["trained_with"])
    forward: Forward = load(weights[0], device=device) if weights else settings["forward"]
    for survey, path in zip(surveys, estimates, strict=True):
        estimate = invert(survey, forward=forward, **settings["options"])
        replace(estimate, forward=settings["forward"]).save(path)
        print(f"{path}: misfit {estimate.misfits[-1]:.4f} after {estimate.seconds:.1f} s")
