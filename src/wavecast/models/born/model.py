"""born as a model: fixed stages for `forward`, and more stages and nodes for `wavefields`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil, prod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from wavecast.grid import Matrix
from wavecast.metrics import relative_error
from wavecast.models.born.adjoint import with_gradient
from wavecast.models.born.basis import Basis, basis_for
from wavecast.models.born.cases import Cases, learned_stages
from wavecast.models.born.estimate import Estimate, estimate_error
from wavecast.models.born.layout import Receivers, layout_for
from wavecast.models.born.medium import Medium, medium_on
from wavecast.models.born.refinement import in_doubt, needs_nodes, needs_stages, refined
from wavecast.models.born.schedule import BOLDNESS_IN_USE, WEIGHTS_PER_STAGE, stage_table
from wavecast.models.born.stages import residual_of
from wavecast.models.operator import Operator, as_channels
from wavecast.models.registry import NODE_STEPS
from wavecast.survey import checked_positions, checked_sources

# The grids to try, as multiples of the model's own nodes along each axis.
REFINEMENTS = (1, 1.5, 2, 2.5)
# The (nz, nx) at which two grids' answers are compared, whatever the receivers.
PROBES = (64, 64)
# Sources times samples in one piece on the CPU, whose fields then stay in cache.
CASES = 16


class Attempt(NamedTuple):
    """Some cases, each one source in one medium, solved on one grid."""

    pressure: Tensor  # at the receivers
    probe: Callable[[Tensor | slice], Tensor]  # that of some of them, at `PROBES`
    error: Estimate
    doubted: Tensor  # which must be checked against a finer grid, whatever their estimate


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
        receivers: Sequence[Sequence[float]] | None,
        real_part: bool,
    ):
        super().__init__()
        self.full_speed = full_speed
        self.inputs = ("full_speed" if full_speed else "restored_speed",)
        self.nodes, self.extent, self.frequency = nodes, (extent[0], extent[1]), frequency
        self.sources, self.amplitude = checked_sources(sources, self.extent), complex(*amplitude)
        self.output_shape = None if output_shape is None else tuple(output_shape)
        self.receivers = (
            None if receivers is None else checked_positions(receivers, "receivers", self.extent)
        )
        self.real_part = real_part
        self.weights = nn.Parameter(torch.zeros(depth, WEIGHTS_PER_STAGE))

    def forward(self, speed: Tensor) -> Tensor:
        """(batch, 1, nz, nx) in km/s -> (batch, 2 × sources, *output_shape), in fixed stages."""
        return self._channels(speed, assess=False)[0]

    def piece_size(self, *inputs: Tensor) -> int:
        return len(inputs[0]) if inputs[0].is_cuda else max(1, CASES // len(self.sources))

    def pieces_with_estimate(
        self, inputs: Mapping[str, Tensor]
    ) -> Iterator[tuple[slice, Tensor, Tensor | None]]:
        if not self.full_speed:  # The estimate cannot know what the reduction lost.
            yield from super().pieces_with_estimate(inputs)
            return
        speed = inputs["full_speed"]
        size = self.piece_size(speed)
        for start in range(0, len(speed), size):
            samples = slice(start, start + size)
            output, estimates = self._channels(speed[samples], assess=True)
            # A sample's error is taken over all of its sources, so the strong ones count most.
            energies = (
                output.detach().unflatten(1, (len(self.sources), -1)).flatten(2).square().sum(2)
            )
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
            self.output_shape or shape if self.receivers is None else self.receivers,
            spacing=min(self.extent[0] / (shape[1] - 1), self.extent[1] / (shape[0] - 1)),
            assess=assess,
        )
        if self.receivers is not None:
            pressure = pressure.unsqueeze(2)
        return as_channels(self.amplitude * pressure, real_part=self.real_part), estimates

    def wavefields(
        self,
        speed: Tensor,
        frequency: float,
        sources: Matrix,
        receivers: Receivers,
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
            assess: Without it, the fixed stages' estimates are infinite.
        """
        shape, speed_shape = (len(speed), len(sources)), tuple(speed.shape[1:])

        def laid_out(basis: Basis, cases: Tensor, at: Receivers) -> Cases:
            (samples, sample), (used, source) = (
                part.unique(return_inverse=True) for part in (cases // shape[1], cases % shape[1])
            )
            layout = layout_for(basis, sources[used.tolist()], at, speed_shape, spacing)
            return Cases(layout, speed[samples], sample, source)

        def on_grid(refinement: float, cases: Tensor) -> Attempt:
            basis = self._basis(refinement, speed.device)
            own = laid_out(basis, cases, receivers)
            media, loads = medium_on(basis, own.speed, frequency), own.layout.loads[own.source]
            variation = own.layout.variation(own.speed, frequency)[own.sample, own.source]
            medium = media.take(own.sample)._replace(at_source=variation)
            with torch.set_grad_enabled(torch.is_grad_enabled() and tolerance is None):
                field = learned_stages(basis, media, own, self.table, sampled=self.training)
            if tolerance is None:
                doubted = torch.zeros_like(cases, dtype=torch.bool)
                error = _assessed(basis, medium, loads, field) if assess else _unknown(medium)
            else:
                places = basis.tensor(sources)[cases % shape[1]]
                doubted = in_doubt(basis, medium, places) | (refinement > 1)
                finest = refinement == REFINEMENTS[-1]
                wanted = partial(needs_stages, tolerance=tolerance, doubted=doubted, finest=finest)
                field, error = refined(basis, medium, loads, field, wanted)
                field = with_gradient(basis, medium, loads, field, self.table, tolerance)

            def probe(among: Tensor | slice) -> Tensor:
                return laid_out(basis, cases[among], PROBES).pressure(field[among], frequency)

            return Attempt(own.pressure(field, frequency), probe, error, doubted)

        with torch.autocast(speed.device.type, enabled=False):
            cases = torch.arange(prod(shape), device=speed.device)
            last = on_grid(REFINEMENTS[0], cases)
            pressure, estimates = last.pressure, last.error.total()
            if tolerance is not None:
                again = last.doubted | needs_nodes(last.error, tolerance)
                for refinement in REFINEMENTS[1:]:
                    if not len(cases := cases[again]):
                        break
                    finer = on_grid(refinement, cases)
                    pressure = pressure.index_copy(0, cases, finer.pressure)
                    with torch.no_grad():
                        moved = relative_error(last.probe(again), finer.probe(slice(None)))
                    error = finer.error._replace(grid=torch.maximum(finer.error.grid, moved))
                    estimates[cases] = error.total()
                    last, again = finer, needs_nodes(error, tolerance)
        return pressure.unflatten(0, shape), estimates.view(shape)

    def table(self, medium: Medium) -> Tensor:
        """The learned stages for these media."""
        return stage_table(self.weights.float(), medium, 1.0 if self.training else BOLDNESS_IN_USE)

    def _basis(self, refinement: float, device: torch.device) -> Basis:
        nz, nx = (
            step * ceil(refinement * count / step)
            for count, step in zip(self.nodes, NODE_STEPS, strict=True)
        )
        return basis_for(self.extent, (nz, nx), device)


@torch.no_grad()
def _assessed(basis: Basis, medium: Medium, loads: Tensor, field: Tensor) -> Estimate:
    return estimate_error(basis, medium, field, residual_of(basis, medium, loads, field))


def _unknown(medium: Medium) -> Estimate:
    return Estimate(*torch.full_like(medium.mean, torch.inf).expand(2, -1))
