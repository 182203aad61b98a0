"""The two kinds of step that a model is made of: from NumPy arrays to the kernels and back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from wavecast.models.fused import curves, dense, fourier, layout
from wavecast.models.fused.buffers import Buffers
from wavecast.models.fused.modes import GROUP
from wavecast.models.fused.pointwise import Activation, Norm
from wavecast.models.fused.products import Floats, matrix
from wavecast.models.fused.transforms import Transform, Workspace
from wavecast.models.fused.vectors import LANES
from wavecast.models.spectral import line_transforms, transforms
from wavecast.simd import aligned_zeros, padded

type Weights = dict[str, Floats]

IDENTITY = Activation(False, 1.0)
_NOTHING = np.zeros(0, np.float32)
# The kernels' `spare` has this many rows, each with room for two blocks of the layer.
_SPARE_ROWS = 9


class Setting(NamedTuple):
    """What all the steps of one call share."""

    grid: tuple[int, ...]  # (nz, nx) or (nx,), with the model's padding
    paired: bool  # products are of bfloat16 values
    buffers: Buffers


@dataclass(frozen=True)
class Step:
    activation: Activation
    epsilon: float  # the norm's
    residual: bool
    entry: curves.Curve | None  # an activation before all else, which the skip goes round

    def forward(
        self, weights: Weights, field: Floats, gates: Floats, setting: Setting, keep: bool
    ) -> tuple[Floats, list[Floats]]:
        """The output, and what `backward` needs. It may overwrite `field`, unless it keeps that."""
        raise NotImplementedError

    def backward(
        self,
        weights: Weights,
        kept: list[Floats],
        gradient: Floats,
        gates: Floats,
        setting: Setting,
        learn: bool,
    ) -> tuple[Floats, Weights]:
        """The gradients in the input and, if `learn`, in the weights. May overwrite `gradient`."""
        raise NotImplementedError

    def _entered(self, field: Floats, setting: Setting, keep: bool) -> tuple[Floats, Floats]:
        """The field after `entry`, and the slopes there if they are needed."""
        if self.entry is None:
            return field, field[:0]
        values = setting.buffers.empty(*field.shape)
        slopes = setting.buffers.empty(*field.shape) if keep else values[:0]
        curves.activate(self.entry, field, values, slopes)
        return values, slopes

    def _result(self, field: Floats, width: int, setting: Setting, keep: bool) -> Floats:
        shape, is_kept = (*field.shape[:3], width, LANES), keep and self.entry is None
        return setting.buffers.empty(*shape) if is_kept or shape != field.shape else field

    def _norm(self, weights: Weights) -> Norm:
        return Norm(weights.get("scale", _NOTHING), weights.get("shift", _NOTHING), self.epsilon)


@dataclass(frozen=True)
class DenseStep(Step):
    """Weights: `B` and `b`; optionally `A` and `a`, and the norm's `scale` and `shift`."""

    within: tuple[int, ...] | None = None  # for the lift: the output is zero outside this shape

    def forward(
        self, weights: Weights, field: Floats, gates: Floats, setting: Setting, keep: bool
    ) -> tuple[Floats, list[Floats]]:
        values, entry_slopes = self._entered(field, setting, keep)
        result = self._result(field, len(weights["b"]), setting, keep)
        layer = self._layer(weights, gates, setting)
        dense.forward(layer, values, field, result, self._spare(weights, setting))
        return result, [values, entry_slopes]

    def backward(
        self,
        weights: Weights,
        kept: list[Floats],
        gradient: Floats,
        gates: Floats,
        setting: Setting,
        learn: bool,
    ) -> tuple[Floats, Weights]:
        field = kept[0]
        A, B = self._matrices(weights)
        width, (width_out, wide) = field.shape[3], B.shape
        sums = dense.Sums(
            _zeros(2, width, LANES),
            _zeros(width, padded(wide)),
            _zeros(wide, LANES),
            _zeros(width_out, padded(wide)),
            _zeros(width_out, LANES),
        )
        result = setting.buffers.empty(*field.shape)
        layer = self._layer(weights, gates, setting)
        transposes = matrix(A.T, layer.contract.paired), matrix(B.T, layer.contract.paired)
        dense.backward(
            layer, transposes, *kept, gradient, result, sums, learn, self._spare(weights, setting)
        )
        return result, _norm_gradients(sums.norm) | {
            "A": sums.expand[:, :wide].T,
            "a": sums.expand_bias.sum(-1),
            "B": sums.contract[:, :wide],
            "b": sums.contract_bias.sum(-1),
        }

    def _matrices(self, weights: Weights) -> tuple[Floats, Floats]:
        return weights.get("A", _NOTHING.reshape(0, 0)), weights["B"]

    def _layer(self, weights: Weights, gates: Floats, setting: Setting) -> dense.Dense:
        # The lift is cheap, and rounding its input would blur the speed by up to 16 m/s.
        paired = setting.paired and self.within is None
        A, B = (matrix(values, paired) for values in self._matrices(weights))
        mask = layout.mask(self.within or setting.grid, setting.grid)
        a, b = weights.get("a", _NOTHING), weights["b"]
        return dense.Dense(
            self._norm(weights), A, a, self.activation, B, b, self.residual, gates, mask
        )

    def _spare(self, weights: Weights, setting: Setting) -> Floats:
        widest = max(max(values.shape) for values in weights.values())
        return setting.buffers.empty(_SPARE_ROWS, 2 * LANES * padded(widest))


@dataclass(frozen=True)
class FourierStep(Step):
    """Weights: `K_real`, `K_imag`, `W` and `b`; optionally the norm's `scale` and `shift`."""

    def forward(
        self, weights: Weights, field: Floats, gates: Floats, setting: Setting, keep: bool
    ) -> tuple[Floats, list[Floats]]:
        values, entry_slopes = self._entered(field, setting, keep)
        result = self._result(field, field.shape[3], setting, keep)
        is_bent = keep and self.activation != IDENTITY
        slopes = setting.buffers.empty(*field.shape) if is_bent else values[:0]
        spectra, work = self._memory(weights, field, setting)
        layer = self._layer(weights, gates, setting, adjoint=False)
        fourier.forward(layer, values, field, result, slopes, spectra, work)
        return result, [values, entry_slopes, slopes, spectra[0]]

    def backward(
        self,
        weights: Weights,
        kept: list[Floats],
        gradient: Floats,
        gates: Floats,
        setting: Setting,
        learn: bool,
    ) -> tuple[Floats, Weights]:
        width, shape = len(weights["b"]), weights["K_real"].shape
        K = setting.buffers.empty(*shape), setting.buffers.empty(*shape)
        sums = fourier.Sums(
            _zeros(2, width, LANES),
            (_by_mode(K[0]), _by_mode(K[1])),
            _zeros(width, padded(width)),
            _zeros(width, LANES),
        )
        spectra, work = self._memory(weights, gradient, setting)
        layer = self._layer(weights, gates, setting, adjoint=True)
        fourier.backward(layer, *kept, gradient, spectra, sums, learn, work)
        own = {"K_real": K[0], "K_imag": K[1], "W": sums.W[:, :width], "b": sums.bias.sum(-1)}
        return gradient, _norm_gradients(sums.norm) | own

    def _layer(
        self, weights: Weights, gates: Floats, setting: Setting, adjoint: bool
    ) -> fourier.Fourier:
        K = _by_mode(weights["K_real"]), _by_mode(weights["K_imag"])
        dft = _transform(setting.grid, K[0].shape[:2], setting.paired, adjoint)
        W = matrix(weights["W"].T if adjoint else weights["W"], setting.paired)
        return fourier.Fourier(
            self._norm(weights), dft, K, W, weights["b"], self.activation, self.residual, gates
        )

    def _memory(
        self, weights: Weights, field: Floats, setting: Setting
    ) -> tuple[tuple[Floats, Floats], Workspace]:
        samples, strips, count, width, _ = field.shape
        modes_x, modes_z = _by_mode(weights["K_real"]).shape[:2]
        empty = setting.buffers.empty
        # Room for a square that starts at the last mode's last channel. An odd number of cache
        # lines spreads the rows over the cache's sets.
        step = padded(modes_x * width + LANES) | 16
        samples = -(-samples // GROUP) * GROUP
        longest = max(2 * strips * LANES, count, 2 * modes_x, 2 * modes_z)
        room = max(padded(width) * max(padded(width) + LANES, 2 * LANES, samples), longest * LANES)
        work = Workspace(
            strip=empty(count, width, LANES),
            lines=empty(2 * step, LANES),
            planes=empty(strips * LANES, 2, step),
            modes=empty(modes_z, 2, step),
            spare=empty(_SPARE_ROWS, room),
        )
        return (empty(modes_z, samples, 2, step), empty(modes_z, samples, 2, step)), work


def _zeros(*shape: int) -> Floats:
    return aligned_zeros(shape, np.float32)


def _norm_gradients(sums: Floats) -> Weights:
    return dict(zip(("scale", "shift"), sums.sum(-1), strict=True))


def _by_mode(K: Floats) -> Floats:
    """(kx, kz, channel in, channel out). The kernels take a line's modes as kz."""
    return K.reshape(-1, *K.shape[-3:])


@lru_cache(maxsize=32)
def _transform(
    grid: tuple[int, ...], modes: tuple[int, int], paired: bool, adjoint: bool
) -> Transform:
    """The matrices of `spectral.transforms`, with the order of parts that the kernels use."""
    kind = torch.float32, torch.device("cpu")
    if len(grid) == 1:
        to_z, from_z = (m.numpy() for m in line_transforms(grid[0], modes[1], *kind))
        ordered = [_NOTHING.reshape(0, 0), to_z, from_z, _NOTHING.reshape(0, 0)]
    else:
        nz, nx = grid
        to_x, to_z, from_z, from_x = (m.numpy() for m in transforms(nx, nz, *modes, *kind))
        kx = np.arange(2 * modes[0]).reshape(-1, 2).T.ravel()
        z = np.arange(2 * nz).reshape(2, -1).T.ravel()
        ordered = [to_x[kx], to_z[:, z], from_z[z], from_x[:, kx]]
    if adjoint:
        ordered = [values.T for values in reversed(ordered)]
    ordered[3] = np.pad(ordered[3], ((0, len(ordered[3]) % 2), (0, 0)))
    return Transform(*(matrix(values, paired) for values in ordered))
