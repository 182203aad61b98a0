"""The wavelet operator of Tripura and Chakraborty (2023), as the Bregman paper's code runs it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from wavecast.models.daubechies import coarsest_level
from wavecast.models.field_operator import FieldOperator, frame_and_layers
from wavecast.models.kernel_map import KernelMap
from wavecast.models.layers import Bregman, kernel_layers
from wavecast.models.operator import Operator


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def _matrices(
    size: int, order: int, levels: int, dtype: torch.dtype, device: torch.device
) -> tuple[Tensor, ...]:
    return tuple(
        torch.tensor(matrix, dtype=dtype, device=device)
        for matrix in coarsest_level(size, order, levels)
    )


class WaveletMap(KernelMap):
    """v ↦ (K + W) v, where K has a real matrix for each coefficient of the coarsest level.

    It drops all finer details. `K` is indexed [along x, along z, channel in, channel out], with no
    z on a line. Along each axis the approximation comes first, then the detail.
    """

    def __init__(self, width: int, grid: Sequence[int], order: int, levels: int):
        super().__init__(width)
        self.order, self.levels = order, levels
        counts = [len(self._along(size, self.W.weight)[0]) for size in reversed(grid)]
        self.K = nn.Parameter(torch.rand(*counts, width, width) / width**2)

    def _along(self, size: int, like: Tensor) -> tuple[Tensor, ...]:
        return _matrices(size, self.order, self.levels, like.dtype, like.device)

    def plus_kernel(self, local: Tensor, v: Tensor) -> Tensor:
        nx, batch, width = len(v), *v.shape[-2:]
        to_x, from_x = self._along(nx, v)
        bands = to_x @ v.reshape(nx, -1)
        if v.ndim == 3:
            mixed = bands.view(-1, batch, width) @ self.K
        else:
            to_z, from_z = (m.expand(len(bands), -1, -1) for m in self._along(v.shape[1], v))
            bands = torch.bmm(to_z, bands.view(len(bands), v.shape[1], -1))
            mixed = torch.bmm(from_z, (bands.unflatten(2, (batch, width)) @ self.K).flatten(2))
        return torch.addmm(local.reshape(nx, -1), from_x, mixed.flatten(1)).view(v.shape)


class WaveletOperator(FieldOperator):
    """Its weights belong to places, and so to one grid."""

    def __init__(self, blocks: list[nn.Module], grid: Sequence[int], **frame: Any):
        super().__init__(blocks, between=("identity", "gelu"), **frame)
        self.grid = list(grid)

    def check_grid(self, shape: Sequence[int]) -> None:
        if list(shape) != self.grid:
            raise ValueError(
                f"The grid is {list(shape)}, but this wavelet model was built for {self.grid}. "
                f"Build it with grid={list(shape)}."
            )


def wno(*, grid: list[int], wavelet: str, levels: int, **settings: Any) -> Operator:
    frame, layers = frame_and_layers(settings)
    padded, order = [size + 2 * frame["padding"] for size in grid], int(wavelet.removeprefix("db"))
    blocks = kernel_layers(lambda: WaveletMap(frame["width"], padded, order, levels), **layers)
    if isinstance(blocks[0], Bregman):
        blocks[0].sigma = nn.Identity()  # as in the authors' code
    return WaveletOperator(blocks, grid, **frame)


bwno = wno
