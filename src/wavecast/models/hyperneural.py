"""The hyperneural forward operator of Lara Benitez et al. (2024), §6 and Fig. 15.

Two hypernetworks read the speed, and each emits a complex matrix with a row and a column for every
receiver. Those are the weights of a metanetwork, from a source's position x to the receivers:

    h = W₁ e(x),   p = h + W₂ σ(h)

e(x) holds the weights that interpolate at x between the receivers' places, and σ is a leaky ReLU
of the real and imaginary parts.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

from wavecast.grid import hats, interpolation_matrix
from wavecast.models.fourier import sfno_eps_v2
from wavecast.models.operator import Operator, as_channels
from wavecast.models.registry import check_lines
from wavecast.survey import checked_positions

# The fields that a hypernetwork emits. Each offset mixes them in its own way.
FIELDS = 8
SPLINE_DEGREE = 5


class Hypernetwork(nn.Module):
    """From speeds (batch, 1, nz, nx) to matrices (batch, real or imaginary, column, row).

    The entry that joins two places is read under their midpoint, as deep as they are apart. So a
    shift of the medium shifts the matrix along its diagonal, as it does a survey.

    Args:
        span, count: The first and last place, as fractions of the domain's width, and how many.
    """

    def __init__(self, span: tuple[float, float], count: int, **settings: Any):
        super().__init__()
        self.span, self.count = span, count
        self.network = sfno_eps_v2(in_channels=1, out_channels=FIELDS, **settings)
        self.mixing = nn.Parameter((torch.randn(2, 1, FIELDS) / FIELDS).repeat(1, 2 * count - 1, 1))

    def forward(self, speed: Tensor) -> Tensor:
        fields = self.network(speed).contiguous()
        along_z, along_x, entries = _reader(self.span, self.count, *speed.shape[2:], speed.device)
        with torch.autocast(speed.device.type, enabled=False):
            by_offset = torch.einsum("pok,bkox->bpox", self.mixing, along_z.to(fields) @ fields)
            values = (by_offset @ along_x.to(fields).T).flatten(2)
        values = values.gather(2, entries.expand(*values.shape[:2], -1))
        return values.unflatten(2, (self.count, self.count))


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # The cached tensors must also serve later calls that need gradients.
def _reader(
    span: tuple[float, float], count: int, nz: int, nx: int, device: torch.device
) -> tuple[Tensor, ...]:
    """Interpolation to every offset and to every midpoint, and each entry's pair of those."""
    steps = 2 * count - 1
    depths = np.abs(np.linspace(-1, 1, steps)) * (span[1] - span[0])
    column, row = np.indices((count, count)).reshape(2, -1)
    parts = (
        hats(nz, depths).toarray().astype(np.float32),
        hats(nx, np.linspace(*span, steps)).toarray().astype(np.float32),
        (row - column + count - 1) * steps + row + column,
    )
    return tuple(torch.tensor(part, device=device) for part in parts)


class Hyperneural(Operator):
    """Maps (batch, 1, nz, nx) to (batch, 2 × sources, 1, receivers)."""

    inputs = ("speed",)
    # By offset: the training set's mean (real or imaginary, offset) and spread, W₁'s zero and unit.
    centre: Tensor
    spread: Tensor
    offsets: Tensor  # of each entry (column, row), counted from the most negative
    encoded_sources: Tensor

    def __init__(
        self,
        *,
        extent: Sequence[float],
        sources: Sequence[Sequence[float]],
        receivers: Sequence[Sequence[float]],
        real_part: bool,
        **settings: Any,
    ):
        super().__init__()
        check_lines(sources, receivers)
        checked_positions(receivers, "receivers", (extent[0], extent[1]))
        self.real_part = real_part
        self.source_x, self.receiver_x = np.array(sources)[:, 0], np.array(receivers)[:, 0]
        span, count = (receivers[0][0] / extent[0], receivers[-1][0] / extent[0]), len(receivers)
        self.first, self.second = (Hypernetwork(span, count, **settings) for _ in range(2))
        self.register_buffer("centre", torch.zeros(2, 2 * count - 1))
        self.register_buffer("spread", torch.ones(2 * count - 1))
        places = torch.arange(count)
        self.register_buffer("offsets", places - places[:, None] + count - 1, persistent=False)
        self.register_buffer("encoded_sources", self.encoded(self.source_x), persistent=False)

    def encoded(self, x: ArrayLike) -> Tensor:
        """e(x) for sources at x in m: (sources, receivers)."""
        fractions = (np.asarray(x) - self.receiver_x[0]) / np.ptp(self.receiver_x)
        weights = interpolation_matrix(len(self.receiver_x), fractions, SPLINE_DEGREE)
        # The splines' far tails would be denormal numbers, which are slow.
        return self.spread.new_tensor(weights.round(9))

    def prepare(self, blocks: Iterable[tuple[Mapping[str, Tensor], Tensor]]) -> None:
        total = squares = self.spread.new_zeros((), dtype=torch.float64)
        count = 0
        for _, targets in blocks:
            parts = targets[:, :, 0].unflatten(1, (len(self.source_x), -1)).double()
            total, squares = total + parts.sum(0), squares + parts.square().sum((0, 2))
            count += len(targets)
        apart = (self.receiver_x - self.source_x[:, None]).ravel().round(6)
        known, group, sizes = np.unique(apart, return_inverse=True, return_counts=True)
        wanted = np.linspace(-1, 1, len(self.spread)) * np.ptp(self.receiver_x)

        def by_offset(sums: Tensor) -> Tensor:
            means = np.bincount(group, sums.numpy(force=True).ravel()) / (count * sizes)
            return self.spread.new_tensor(np.interp(wanted, known, means))

        # With `real_part`, the imaginary part's centre stays zero.
        for centre, sums in zip(self.centre, total.unbind(1), strict=False):
            centre.copy_(by_offset(sums))
        self.spread = (by_offset(squares) - self.centre.square().sum(0)).clamp(min=0).sqrt()

    def piece_size(self, *inputs: Tensor) -> int:
        return self.first.network.piece_size(*inputs)

    def forward(self, speed: Tensor) -> Tensor:
        pressure = self.responses(speed, self.encoded_sources)
        return as_channels(pressure.unsqueeze(2), real_part=self.real_part)

    def responses(self, speed: Tensor, encoded: Tensor) -> Tensor:
        """Complex (batch, sources, receivers), for `encoded` sources."""
        first, second = self.first(speed), self.second(speed)
        with torch.autocast(speed.device.type, enabled=False):
            first = torch.addcmul(self.centre[:, self.offsets], self.spread[self.offsets], first)
            hidden = encoded @ first
            second = second * functional.normalize(self.spread, dim=0)[self.offsets]
            h, sigma, w = (
                torch.complex(*parts.unbind(1))
                for parts in (hidden, functional.leaky_relu(hidden), second)
            )
            return torch.baddbmm(h, sigma, w)


hyperneural = Hyperneural
