"""Reading wavefields that are known on a coarse grid at other points, differentiably.

A model's grid has about five nodes a wavelength, so the interpolation is by quintic splines. No
spline follows the logarithm at a source, so that is taken out first and put back exactly.
"""

from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast import nearby
from wavecast.grid import Matrix, interpolation_matrix
from wavecast.lattice import lattice_of

SPLINE_DEGREE = 5
# Bounds the partly interpolated values that are held at once.
WORKING_VALUES = 2**22


class Receivers:
    """Carries unit-source wavefields from a grid over the domain to receivers.

    Args:
        extent: The domain's (x, z) size in m.
        sources: Rows of (x, z) in m.
        coarse: The (nz, nx) of the grid that the wavefields are given on.
        solved_on: The (nz, nx) of the speeds in the solves that those wavefields stand for.
        nodes: The (nz, nx) of the caller's grid.
        points: Rows of (x, z) in m, or None for `nodes`.
    """

    def __init__(
        self,
        extent: tuple[float, float],
        sources: Matrix,
        *,
        coarse: tuple[int, ...],
        solved_on: tuple[int, ...],
        nodes: tuple[int, ...],
        points: Matrix | None,
    ):
        self.extent, self.sources, self.points = extent, sources, points
        self.shape = nodes if points is None else (len(points),)
        self.lattice = None if points is None else lattice_of(points / extent)
        x, z = self._nodes(nodes) if points is None else points.T
        self.coarse_singularity = self._singularity(*self._nodes(coarse), solved_on)
        self.singularity = self._singularity(x, z, nodes)

    def __call__(self, fields: Tensor) -> Tensor:
        """Complex (batch, sources, *coarse) -> (batch, sources, *self.shape)."""
        smooth = torch.stack([fields.real - self.coarse_singularity.to(fields.device), fields.imag])
        real, imaginary = self._at_nodes(smooth) if self.points is None else self._at_points(smooth)
        return torch.complex(real + self.singularity.to(fields.device), imaginary)

    def _nodes(self, shape: tuple[int, ...]) -> tuple[Matrix, Matrix]:
        x, z = (np.linspace(0, side, n) for side, n in zip(self.extent, shape[::-1], strict=True))
        return x, z[:, None]

    def _singularity(self, x: Matrix, z: Matrix, speed_shape: tuple[int, ...]) -> Tensor:
        """Laplace's Green's function of each source under the free surface."""
        radius = min(np.divide(self.extent, np.subtract(speed_shape[::-1], 1))) / 2
        fields = []
        for source_x, source_z in self.sources:
            direct, image = (np.hypot(x - source_x, z - depth) for depth in (source_z, -source_z))
            direct[nearby.coincide(direct, radius, self.extent)] = nearby.LOG_RADIUS * radius
            fields.append(np.log(image / direct) / (2 * np.pi))
        return torch.from_numpy(np.stack(fields, dtype=np.float32))

    def _at_nodes(self, fields: Tensor) -> Tensor:
        along_z, along_x = (
            fields.new_tensor(_node_splines(old, new))
            for old, new in zip(fields.shape[-2:], self.shape, strict=True)
        )
        return along_z @ fields @ along_x.T

    def _at_points(self, fields: Tensor) -> Tensor:
        if self.lattice:
            along_z, along_x = _splines(fields, self.lattice.z, self.lattice.x)
            return (along_z @ fields @ along_x.T).flatten(-2)[..., self.lattice.places]
        fractions = np.asarray(self.points) / self.extent
        size = max(1, WORKING_VALUES // fields[..., 0, :].numel())
        values = []
        for group in np.split(fractions, range(size, len(fractions), size)):
            along_z, along_x = _splines(fields, group[:, 1], group[:, 0])
            values.append(((along_z @ fields) * along_x).sum(dim=-1))
        return torch.cat(values, dim=-1)


def _splines(fields: Tensor, z: NDArray[np.floating], x: NDArray[np.floating]) -> list[Tensor]:
    pairs = zip(fields.shape[-2:], (z, x), strict=True)
    return [fields.new_tensor(interpolation_matrix(*pair, SPLINE_DEGREE)) for pair in pairs]


@lru_cache(maxsize=8)
def _node_splines(old: int, new: int) -> Matrix:
    return interpolation_matrix(old, np.linspace(0, 1, new), SPLINE_DEGREE)
