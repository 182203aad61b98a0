"""The speeds and receivers given to `predict`: their checks, their batches, the answer's form."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from math import inf, prod
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from wavecast import survey
from wavecast.grid import Matrix

# A frequency, source or side this near the model's, as a fraction, is the same one rounded.
ROUNDING = 1e-4
# Bounds the speeds in one batch, when the caller's grid is large.
BATCH_VALUES = 2**22
# A backward pass holds the hidden fields of this many samples, and recomputes those of the rest.
GRADIENT_BATCH = 4


class Request:
    """Checked speeds and receivers over a model's `domain`, which is (x, z) in m.

    Attributes:
        shape: The speeds' (nz, nx).
        extent: What they span, which is the domain to within rounding.
        spacing: The smaller of their two.
        origin: The (x, z) of their first node, in the coordinates that the caller uses.
        values: The speeds in NumPy, (batch, nz, nx).
        points: The receivers as rows of (x, z) in m from that node, or None for the speeds' nodes.
    """

    def __init__(
        self,
        speed: ArrayLike | Tensor,
        spacing: ArrayLike,
        receivers: ArrayLike | None,
        domain: tuple[float, float],
        device: torch.device,
    ):
        values = survey.checked_speed(plain(speed))
        (nz, nx), (dx, dz) = values.shape[-2:], survey.checked_spacing(plain(spacing))
        self.shape, self.spacing = (nz, nx), min(dx, dz)
        self.extent = (nx - 1) * dx, (nz - 1) * dz
        if not spans_domain(self.extent, domain):
            raise ValueError(
                f"The speed spans a domain {self.extent[0]:g} m wide and {self.extent[1]:g} m "
                f"deep, but the model was trained for {domain[0]:g} m by {domain[1]:g} m. Give a "
                "window of that size (n nodes span n - 1 spacings), or use wavecast.solve."
            )
        self.origin = survey.checked_origin(speed, (dx, dz))
        self.values = values.reshape(-1, nz, nx)
        self._domain, self._device, self._single = domain, device, values.ndim == 2
        self._stack: Any = (speed if isinstance(speed, Tensor) else values).reshape(-1, nz, nx)
        self._is_tensor = isinstance(speed, Tensor)
        self._needs_gradient = getattr(speed, "requires_grad", False) and torch.is_grad_enabled()
        self.points = None
        if receivers is not None:
            self.points = self._rescaled(
                survey.checked_positions(plain(receivers), "receivers", self.extent, self.origin)
            )

    @property
    def read_shape(self) -> tuple[int, ...]:
        return self.shape if self.points is None else (len(self.points),)

    def sources(self, given: ArrayLike) -> Matrix:
        """Checked, as rows of (x, z) in the model's domain."""
        return self._rescaled(survey.checked_sources(plain(given), self.extent, self.origin))

    def position(self, point: ArrayLike) -> str:
        """Of a point of the model's domain, as the caller would give it."""
        return "({:g}, {:g}) m".format(*np.add(point, self.origin))

    def _rescaled(self, points: Matrix) -> Matrix:
        """From the speeds' extent to the model's domain."""
        return np.minimum(points * np.divide(self._domain, self.extent), self._domain)

    def most_at_once(self, usual: int, held: int = GRADIENT_BATCH) -> int:
        return min(usual, held) if self._needs_gradient else usual

    def empty(self, *shape: int, dtype: torch.dtype) -> Tensor:
        """Room for a result of each sample, on the caller's device."""
        home = self._stack.device if self._is_tensor else "cpu"
        return torch.empty(len(self._stack), *shape, dtype=dtype, device=home)

    def fill(
        self,
        results: Sequence[Tensor],
        function: Callable[[Tensor], Sequence[Tensor]],
        size: int,
        sources: slice = slice(None),
        held: float = inf,
    ) -> None:
        """Fill (sample, source, ...) by a function of float32 speeds, `size` samples at most.

        Past `GRADIENT_BATCH` samples, or `held` sources times samples, a backward pass runs the
        function again.
        """
        size = int(np.clip(BATCH_VALUES // prod(self.shape), 1, size))
        samples, per_sample = results[0].shape[:2]
        recompute = self._needs_gradient and (
            samples > GRADIENT_BATCH or samples * per_sample > held
        )
        for start in range(0, len(self._stack), size):
            batch = self._stack[start : start + size]
            if not self._is_tensor:
                batch = torch.from_numpy(batch.astype(np.float32, order="C"))
            batch = batch.to(self._device, torch.float32)
            if recompute:
                parts = checkpoint(function, batch, use_reentrant=False)
            else:
                with nullcontext() if self._is_tensor else torch.inference_mode():
                    parts = function(batch)
            for result, part in zip(results, parts, strict=True):
                result[start : start + size, sources] = part

    def answer(self, result: Tensor) -> Any:
        """With no batch axis if the speed had none, and in NumPy unless it was a tensor."""
        result = result[0] if self._single else result
        return result if self._is_tensor else result.detach().numpy()


def spans_domain(extent: tuple[float, float], domain: tuple[float, float]) -> bool:
    return np.allclose(extent, domain, rtol=ROUNDING, atol=0)


def plain(value: Any) -> Any:
    """A tensor's values as a NumPy array, for checking; anything else as it is."""
    if not isinstance(value, Tensor):
        return value
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
