"""A loss landscape's values, and the file that keeps them. Reading it needs no torch."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.files import atomic_path

FORMAT_VERSION = 1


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
    arrays = vars(landscape) if landscape else {}
    with atomic_path(path) as temporary:
        np.savez(temporary, format_version=FORMAT_VERSION, record=json.dumps(record), **arrays)


def read_landscape(path: Path) -> tuple[Landscape | None, dict[str, Any]]:
    with np.load(path, allow_pickle=False) as file:
        if (version := file["format_version"]) > FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {version}, but this wavecast reads up to "
                f"{FORMAT_VERSION}. Upgrade wavecast."
            )
        arrays = {field.name: file[field.name] for field in fields(Landscape) if field.name in file}
        return Landscape(**arrays) if arrays else None, json.loads(file["record"].item())
