"""A loss landscape's values, and the file that keeps them. Reading it needs no torch."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.arrays import load_arrays, save_arrays


@dataclass(frozen=True)
class Landscape:
    """The last snapshot is at (0, 0). A loss that is not finite is kept as it came."""

    axes: NDArray[np.float64]  # (view, component, node): around the whole path, then close up
    losses: NDArray[np.float64]  # (view, node of the second component, node of the first)
    explained: NDArray[np.float64]  # (component,): its share of the trajectory's variance
    path: NDArray[np.float64]  # (epoch, component), from epoch 0
    off_plane: NDArray[np.float64]  # (epoch,): the weights' distance from the plane
    true_losses: NDArray[np.float64]  # (epoch,): of the weights themselves
    projected_losses: NDArray[np.float64]  # (epoch,): of their projections


def write_landscape(path: Path, landscape: Landscape | None, record: dict[str, Any]) -> None:
    """`record` is any JSON. With no landscape, it should say why."""
    save_arrays(path, {"record": json.dumps(record), **(vars(landscape) if landscape else {})})


def read_landscape(path: Path) -> tuple[Landscape | None, dict[str, Any]]:
    arrays = load_arrays(path, ["record"], [field.name for field in fields(Landscape)])
    record = json.loads(arrays.pop("record").item())
    return Landscape(**arrays) if arrays else None, record
