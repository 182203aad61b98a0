"""A loss on the plane of a training trajectory; Lara Benitez et al. (2024), §4.5 and E.1."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from wavecast.analysis.landscape_file import Landscape
from wavecast.analysis.landscape_plane import Doubles, principal_plane
from wavecast.training.optimiser import real_view
from wavecast.training.snapshots import VECTOR, weight_vector
from wavecast.training.storage import load_tensors

# Room around the path, as a share of its extent.
MARGIN = 0.2


@torch.no_grad()
def loss_landscape(
    model: nn.Module,
    loss: Callable[[], Tensor],
    snapshots: Sequence[Path],
    *,
    points: int,
    close_up: float,
) -> Landscape:
    """Evaluate `loss()` with the model's weights set to each point, and then put them back.

    Args:
        snapshots: The trajectory's files, in order. The plane passes through the last.
        points: Nodes along each side of the two grids. Both have a node on the last snapshot.
        close_up: The second grid's sides, as a share of those of the first, which holds the path.

    Raises:
        NoPlane: If the trajectory has fewer than two dimensions.
    """
    plane, weights = principal_plane(snapshots), [real_view(w) for w in model.parameters()]
    sizes, before = [weight.numel() for weight in weights], weight_vector(weights)
    origin = _read(snapshots[-1]).to(weights[0].device)
    first, second = torch.from_numpy(plane.directions).to(origin.device)
    point = torch.empty_like(origin)

    def put(vector: Tensor) -> None:
        for weight, part in zip(weights, vector.split(sizes), strict=True):
            weight.copy_(part.view_as(weight))

    def loss_of(vector: Tensor) -> float:
        put(vector)
        return float(loss())

    def loss_at(x: float, y: float) -> float:
        return loss_of(torch.add(origin, first, alpha=x, out=point).add_(second, alpha=y))

    whole = np.array([_covering(coordinates, points) for coordinates in plane.path.T])
    close = close_up * np.outer(whole[:, 1] - whole[:, 0], np.arange(points) - points // 2)
    axes = np.array([whole, close])
    try:
        return Landscape(
            axes=axes,
            losses=np.array([[[loss_at(x, y) for x in xs] for y in ys] for xs, ys in axes]),
            explained=plane.explained,
            path=plane.path,
            off_plane=plane.off_plane,
            true_losses=np.array([loss_of(_read(file)) for file in snapshots]),
            projected_losses=np.array([loss_at(x, y) for x, y in plane.path]),
        )
    finally:
        put(before)


def _read(snapshot: Path) -> Tensor:
    return load_tensors(snapshot, "Delete it.")[0][VECTOR]


def _covering(coordinates: Doubles, points: int) -> Doubles:
    """Even nodes around the coordinates, with one at 0. Shifting them to it takes up one cell."""
    extent = np.ptp(coordinates)
    step = (1 + 2 * MARGIN) * extent / (points - 2)
    return step * (np.floor((coordinates.min() - MARGIN * extent) / step) + np.arange(points))
