"""Sources and receivers on one basis: the right-hand sides, and reading the answers."""

from math import pi
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor

from wavecast.grid import Matrix, hats
from wavecast.lattice import lattice_of
from wavecast.models.born import sources as point_sources
from wavecast.models.born.basis import Basis, along_rows, transposing

type Receivers = Matrix | tuple[int, ...]

# Bounds the partly read values that are held at once.
WORKING_VALUES = 2**22


class Layout:
    """What depends on the survey and not on the medium or the frequency.

    Args:
        sources: Rows of (x, z) in m.
        receivers: Rows of (x, z) in m, or the (nz, nx) of a grid over the domain.
        speed_shape: The (nz, nx) of the speeds.
        spacing: A receiver at a source gets the mean over a disc of this diameter, in m.
    """

    def __init__(
        self,
        basis: Basis,
        sources: Matrix,
        receivers: Receivers,
        speed_shape: tuple[int, ...],
        spacing: float,
    ):
        x, z, extent = basis.x, basis.z, basis.extent
        self.shape = receivers if isinstance(receivers, tuple) else (len(receivers),)
        if isinstance(receivers, tuple):
            receivers = (
                np.indices(receivers)[::-1].reshape(2, -1).T
                / np.subtract(receivers[::-1], 1)
                * extent
            )
        self.loads = basis.tensor(point_sources.loads(x, z, sources)).to(torch.cfloat)
        mixing, spanning = point_sources.spanning(x, z, sources)
        self.mixing = basis.tensor(mixing)
        self.spanning_loads = basis.tensor(spanning).to(torch.cfloat)
        # (sources, 3, nodes), along z and x: each source, and a step of the grid to either side.
        around = np.clip((sources[:, None] + basis.step * np.c_[[0, -1, 1]]) / extent, 0, 1)
        self._around = [
            basis.tensor(hats(nodes, fractions.ravel()).toarray()).unflatten(0, (-1, 3))
            for nodes, fractions in zip(speed_shape, (around[..., 1], around[..., 0]), strict=True)
        ]

        self._width = width = point_sources.WIDTH * basis.step
        near = point_sources.near_pairs(x, z, sources, receivers, width, spacing / 2)
        self._near_source = torch.tensor(near.source, device=basis.device)
        self._near_place = torch.tensor(
            near.source * len(receivers) + near.receiver, device=basis.device
        )
        self._exact_series, self._discs = basis.tensor(near.series), basis.tensor(near.discs)
        self._grid_series = basis.tensor(point_sources.grid_series(x, z, sources, width))

        self._lattice = lattice = lattice_of(receivers)
        xs, zs = (lattice.x, lattice.z) if lattice else receivers.T
        self._along_x, self._along_z = basis.tensor(x.values(xs)), basis.tensor(z.values(zs))

    def size(self) -> int:
        """In bytes."""
        return sum(part.nbytes for part in vars(self).values() if isinstance(part, Tensor))

    def variation(self, speed: Tensor, frequency: float) -> Tensor:
        """(sample, source): the root mean square change in k², within a step of each source."""
        along_z, along_x = self._around
        rows = (along_z.flatten(0, 1) @ speed.detach()).unflatten(1, (-1, 3))
        k2 = (2 * pi * frequency / (rows @ along_x.mT)).square()
        return (k2 - k2[..., :1, :1]).square().mean((2, 3)).sqrt()

    def pressure(self, fields: Tensor, speed: Tensor, frequency: float) -> Tensor:
        """Complex (sample, source, *shape), from the grid's answers (sample, source, x, z)."""
        along_z, along_x = (matrix[:, 0] for matrix in self._around)
        kappa = 2 * pi * frequency / ((along_z @ speed) * along_x).sum(-1)
        phase = 1j * self._width * kappa[..., None]
        powers = torch.cat(
            [torch.ones_like(phase), *[phase] * (point_sources.TERMS - 1)], -1
        ).cumprod(-1)
        own = along_rows(self._grid_series.flatten(2).mT, powers.permute(1, 2, 0))
        smooth = fields - own.permute(2, 0, 1).reshape(fields.shape)
        values = self._read(smooth).flatten(1)
        near = (powers[:, self._near_source] * self._exact_series).sum(-1)
        if count := len(self._discs):
            near[:, :count] += (smooth[:, self._near_source[:count]] * self._discs).sum((-2, -1))
        return values.index_add_(1, self._near_place, near).view(*fields.shape[:2], *self.shape)

    def _read(self, fields: Tensor) -> Tensor:
        if self._lattice and len(self._along_z) == 1:  # a line: first drop the other depths
            line = fields @ self._along_z[0].to(fields.dtype)
            return (line @ self._along_x.T.to(fields.dtype))[..., self._lattice.places]
        if self._lattice:
            crossings = transposing(self._along_x, self._along_z, fields).flatten(2)
            return crossings[..., self._lattice.places]
        size = max(1, WORKING_VALUES // fields[..., 0, :].numel())
        groups = zip(self._along_x.split(size), self._along_z.split(size), strict=True)
        return torch.cat([(along_rows(x, fields) * z).sum(-1) for x, z in groups], dim=-1)


def _key(*arguments: object) -> tuple[object, ...]:
    return tuple(part.tobytes() if isinstance(part, np.ndarray) else part for part in arguments)


@cached(LRUCache(2**28, Layout.size), key=_key, lock=Lock())
@torch.inference_mode(False)
def layout_for(
    basis: Basis,
    sources: Matrix,
    receivers: Receivers,
    speed_shape: tuple[int, ...],
    spacing: float,
) -> Layout:
    return Layout(basis, sources, receivers, speed_shape, spacing)
