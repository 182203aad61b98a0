"""born's grid, and the modes of the Laplacian on it. Fields on it are laid out (..., x, z)."""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from wavecast.models.born.axis import axis


class Basis:
    """The modes of -Δ with p = 0 on the top and ∂ₙp = 0 elsewhere: real, and free of frequency."""

    def __init__(self, extent: tuple[float, float], nodes: tuple[int, int], device: torch.device):
        self.extent, self.nodes, self.device = extent, nodes, device
        self.x = x = axis(nodes[1], extent[0], free_start=False)
        self.z = z = axis(nodes[0], extent[1], free_start=True)
        self.step = max(x.step, z.step)
        (x_values, x_modes), (z_values, z_modes) = x.mirrored_modes(), z.modes()
        self.from_modes = self.tensor(x_modes), self.tensor(z_modes)
        self.to_modes = self.tensor(x_modes.T * x.weights), self.tensor(z_modes.T * z.weights)
        self.eigenvalues = self.tensor(x_values[:, None] + z_values)
        self.laplacians = [self.tensor(a.stiffness / a.weights[:, None]) for a in (x, z)]  # -d²/dx²
        self.squared_distances = [
            self.tensor((a.positions[:, None] - a.positions) ** 2) for a in (x, z)
        ]
        self.axis_weights = [self.tensor(a.weights) for a in (x, z)]
        self.weights = self.tensor(np.outer(x.weights, z.weights))
        self.on_bottom = self.tensor(z.ends / z.weights)  # a unit source there, as a density
        self.interior = self.tensor(np.outer(1 - x.ends, 1 - z.ends))

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32, device=self.device)


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def basis_for(extent: tuple[float, float], nodes: tuple[int, int], device: torch.device) -> Basis:
    return Basis(extent, nodes, device)


def along_rows(matrix: Tensor, field: Tensor) -> Tensor:
    """`matrix @ field` for a real matrix and a complex field, at half a complex product's cost."""
    product = matrix @ torch.view_as_real(field.contiguous()).flatten(-2)
    return torch.view_as_complex(product.unflatten(-1, (-1, 2)))


def transposing(rows: Tensor, columns: Tensor, field: Tensor) -> Tensor:
    """(rows @ field @ columns.T).T, which takes one copy fewer than the product itself."""
    return along_rows(columns, along_rows(rows, field).mT)
