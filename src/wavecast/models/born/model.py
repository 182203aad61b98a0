"""born as a model: fixed stages for `forward`, and more stages and nodes for `wavefields`."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import torch
from torch import Tensor, nn

from wavecast.grid import Matrix
from wavecast.models.born.basis import Basis, basis_for
from wavecast.models.born.estimate import estimate_error
from wavecast.models.born.layout import layout_for
from wavecast.models.born.medium import Medium, medium_on
from wavecast.models.born.refinement import grid_share, refined, run_stages
from wavecast.models.born.schedule import BOLDNESS_IN_USE, WEIGHTS_PER_STAGE, stage_table
from wavecast.models.born.stages import residual_of
from wavecast.models.operator import Operator
from wavecast.models.registry import NODE_STEPS
from wavecast.survey import checked_sources

# The grids to try, as multiples of the model's own nodes along each axis.
REFINEMENTS = (1, 1.25, 1.5, 2, 2.5)
# Sources times samples in one piece on the CPU, whose fields then stay in cache.
CASES = 16


class Born(Operator):
    """Learned stages of a Born series for -(Δ + k²) p = δ. `docs/born.md` explains the method."""

    takes_bfloat16 = False
    capturable = False

    def __init__(
        self,
        *,
        depth: int,
        nodes: Sequence[int],
        full_speed: bool,
        extent: Sequence[float],
        frequency: float,
        sources: Sequence[Sequence[float]],
        amplitude: Sequence[float],
        output_shape: Sequence[int] | None,
    ):
        super().__init__()
        self.inputs = ("full_speed" if full_speed else "speed",)
        self.nodes, self.extent, self.frequency = nodes, (extent[0], extent[1]), frequency
        self.sources, self.amplitude = checked_sources(sources, self.extent), complex(*amplitude)
        self.output_shape = None if output_shape is None else tuple(output_shape)
        self.weights = nn.Parameter(torch.zeros(depth, WEIGHTS_PER_STAGE))

    def forward(self, speed: Tensor) -> Tensor:
        """(batch, 1, nz, nx) in km/s -> (batch, 2 × sources, *output_shape), in fixed stages."""
        return self._channels(speed, assess=False)[0]

    def piece_size(self, *inputs: Tensor) -> int:
        return len(inputs[0]) if inputs[0].is_cuda else max(1, CASES // len(self.sources))

    def pieces_with_estimate(
        self, inputs: Mapping[str, Tensor]
    ) -> Iterator[tuple[slice, Tensor, Tensor | None]]:
        speed = inputs[self.inputs[0]]
        size = self.piece_size(speed)
        for start in range(0, len(speed), size):
            samples = slice(start, start + size)
            output, estimates = self._channels(speed[samples], assess=True)
            # A sample's error is taken over all of its sources, so the strong ones count most.
            energies = output.detach().unflatten(1, (-1, 2)).flatten(2).square().sum(2)
            yield samples, output, ((estimates**2 * energies).sum(1) / energies.sum(1)).sqrt()

    def _channels(self, speed: Tensor, *, assess: bool) -> tuple[Tensor, Tensor]:
        if speed.ndim != 4 or speed.shape[1] != 1 or min(speed.shape[2:]) < 2:
            raise ValueError(
                f"The input has shape {tuple(speed.shape)}, but must be (batch, 1, nz, nx), with "
                "at least 2 nodes an axis."
            )
        shape = tuple(speed.shape[2:])
        pressure, estimates = self.wavefields(
            1000 * speed[:, 0].float(),
            self.frequency,
            self.sources,
            self.output_shape or shape,
            spacing=min(self.extent[0] / (shape[1] - 1), self.extent[1] / (shape[0] - 1)),
            assess=assess,
        )
        parts = torch.view_as_real(self.amplitude * pressure)
        return parts.movedim(-1, 2).flatten(1, 2), estimates

    def wavefields(
        self,
        speed: Tensor,
        frequency: float,
        sources: Matrix,
        receivers: Matrix | tuple[int, ...],
        *,
        spacing: float,
        tolerance: float | None = None,
        assess: bool = True,
    ) -> tuple[Tensor, Tensor]:
        """Unit sources' pressures (sample, source, ...), and estimated errors (sample, source).

        Args:
            speed: float32 (sample, nz, nx) in m/s.
            sources, receivers, spacing: As `Layout` takes them.
            tolerance: The estimate to reach with more stages and nodes. None adds neither.
            assess: Without it, the fixed stages' estimates are left as NaN.
        """
        estimates = speed.new_full((len(speed), len(sources)), torch.nan)
        pending = torch.ones_like(estimates, dtype=torch.bool)
        with torch.autocast(speed.device.type, enabled=False):
            for refinement in REFINEMENTS:
                basis = self._basis(refinement, speed.device)
                layout = layout_for(basis, sources, receivers, tuple(speed.shape[1:]), spacing)
                samples = pending.any(1).nonzero()[:, 0]
                sample, source = pending[samples].nonzero().unbind(1)
                speeds = speed if refinement == 1 else speed[samples]
                medium = medium_on(basis, speeds, frequency).take(sample)
                loads = layout.loads[source]
                field = run_stages(basis, medium, self.table(medium), loads)
                case = samples[sample], source
                if tolerance is not None:
                    finest = refinement == REFINEMENTS[-1]
                    field, error = refined(basis, medium, loads, field, tolerance, finest=finest)
                    estimates[case] = error.total()
                elif assess:
                    residual = residual_of(basis, medium, loads, field.detach())
                    estimates[case] = estimate_error(basis, medium, field, residual).total()
                fields = field.new_zeros(len(samples), len(sources), *field.shape[1:])
                fields[sample, source] = field
                read = layout.pressure(fields, speeds, frequency)
                if refinement == 1:
                    pressure = read
                else:
                    pressure = pressure.index_put(case, read[sample, source])
                if tolerance is None:
                    break
                # The next grid takes the cases that this one is too coarse for.
                pending[case] = (error.total() > tolerance) & ~(error.grid < grid_share(tolerance))
                if not pending.any():
                    break
        return pressure, estimates

    def table(self, medium: Medium) -> Tensor:
        """The learned stages for these media."""
        return stage_table(self.weights.float(), medium, 1.0 if self.training else BOLDNESS_IN_USE)

    def _basis(self, refinement: float, device: torch.device) -> Basis:
        nz, nx = (
            step * ceil(refinement * count / step)
            for count, step in zip(self.nodes, NODE_STEPS, strict=True)
        )
        return basis_for(self.extent, (nz, nx), device)
