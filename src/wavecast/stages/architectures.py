"""Build the networks as the config sizes them, and count their parameters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from wavecast.models import build_model
from wavecast.models.fourier import FourierOperator
from wavecast.models.guest import Guest
from wavecast.report.descriptions import ARCHITECTURE_ROWS, write_architecture_table


def run(settings: dict[str, Any], *, files: list[Path]) -> None:
    rows = [described(**entry) for entry in settings["models"]]
    models = pd.DataFrame(rows, dtype=object)  # Whole numbers stay whole beside a gap.
    write_architecture_table(models, files[0].with_suffix(""), note=settings["note"])


def described(
    model: str, variant: str, settings: dict[str, Any], grid: Sequence[int] = (64, 64)
) -> dict[str, Any]:
    network = build_model(model, **settings)
    if isinstance(network, Guest):
        network.try_on(torch.ones(2, 1, *grid))
        weights = list(network.parameters())
        return dict.fromkeys(ARCHITECTURE_ROWS) | {
            "model": model,
            "variant": variant,
            "parameters": sum(each.numel() for each in weights),
            "real_numbers": sum(each.numel() * (1 + each.is_complex()) for each in weights),
        }
    assert isinstance(network, FourierOperator)
    return {
        "model": model,
        "variant": variant,
        **{key: settings[key] for key in ("modes", "width", "activation")},
        "blocks": ", ".join(map(str, np.atleast_1d(settings["depth"]))),
        "drop_path": settings.get("drop_path", 0.0),
        "lift": _widths(network.lift),
        "projection": _widths(network.project),
        "lift_parameters": _count(network.lift),
        "block_parameters": _count(network.blocks),
        "projection_parameters": _count(network.project),
        "parameters": _count(network),
        "real_numbers": sum(weights.numel() for weights in network.parameters()),
    }


def _count(module: nn.Module) -> int:
    """A complex weight is stored as two parts, and counts once."""
    return sum(w.numel() for name, w in module.named_parameters() if not name.endswith("_imag"))


def _widths(module: nn.Module) -> str:
    maps = [each for each in module.modules() if isinstance(each, nn.Linear)]
    return " → ".join(map(str, [maps[0].in_features, *(each.out_features for each in maps)]))
