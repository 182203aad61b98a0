"""Running the learned stages, then as many plain ones as each case needs.

A case is one source in one medium. No choice made for it depends on any other case.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from wavecast.models.born import kernel, stages
from wavecast.models.born.basis import Basis
from wavecast.models.born.estimate import Estimate, energy, estimate_error
from wavecast.models.born.medium import LEAST_SPREAD, Medium
from wavecast.models.born.schedule import plain_table

# The plain stages between estimates. Slow cases get longer cycles, which measure them better.
CYCLES = (16, 16, 32, 32, 64, 64, 128, 128, 256, 256, 512, 512)
# The most that a cycle's rate of convergence is taken to be.
SLOWEST_RATE = 0.9
# The part of the tolerance that the grid may use up.
GRID_SHARE = 0.8
# The estimate can be this many times too low for a case that is `in_doubt`.
DOUBT = 10
# Against the mean of k², just above the training family's: its spread, and what the grid misses.
FAMILIAR_SPREAD, FAMILIAR_UNRESOLVED = 0.52, 0.05
# In steps of the grid.
NEAR_SIDE = 2


def run_stages(basis: Basis, medium: Medium, table: Tensor, residual: Tensor) -> Tensor:
    compiled = table.is_cpu and not (table.requires_grad and torch.is_grad_enabled())
    return (kernel if compiled else stages).run_stages(basis, medium, table, residual)


@torch.no_grad()
def refined(
    basis: Basis, medium: Medium, loads: Tensor, field: Tensor, wanted: Callable[[Estimate], Tensor]
) -> tuple[Tensor, Estimate]:
    """Add cycles of plain stages to the cases for which, by their estimates, more are `wanted`."""
    residual = stages.residual_of(basis, medium, loads, field)
    error = estimate_error(basis, medium, field, residual)
    # Learned stages that left more than they were given are no start at all.
    if (failed := ~(error.stages < 1)).any():
        field = torch.where(failed[:, None, None], 0, field)
        residual = torch.where(failed[:, None, None], loads, residual)
        error.stages[failed], error.grid[failed] = torch.inf, 0
    from_residual = error.stages.clone()
    latest = torch.where(failed[:, None, None], loads, field)
    for count in CYCLES:
        cases = wanted(error).nonzero()[:, 0]
        if not len(cases):
            break
        own = medium.take(cases)
        aimed = _aimed(basis, own, latest[cases])
        change = run_stages(basis, aimed, plain_table(count, aimed), residual[cases])
        better = field[cases] + change
        left = stages.residual_of(basis, own, loads[cases], better)
        now = estimate_error(basis, own, better, left)
        # A trapped wave leaves a small residual for its error. If each cycle removes the same
        # fraction of the error, the change and that fraction give what remains.
        sizes = [(energy(part) * basis.weights).sum((1, 2)) for part in (change, better)]
        rate = (now.stages / from_residual[cases]).clamp(max=SLOWEST_RATE)
        remaining = (sizes[0] / sizes[1]).sqrt() * rate / (1 - rate)
        # A cycle that diverged is dropped, and the next one is aimed at what grew.
        latest[cases] = torch.where(sizes[0].isfinite()[:, None, None], change, latest[cases])
        kept = (now.stages < from_residual[cases].clamp(min=1)) & sizes[1].isfinite()
        cases = cases[kept]
        field = field.index_copy(0, cases, better[kept])
        residual = residual.index_copy(0, cases, left[kept])
        from_residual[cases], error.grid[cases] = now.stages[kept], now.grid[kept]
        error.stages[cases] = torch.maximum(now.stages, remaining)[kept]
    return field, error


def needs_nodes(error: Estimate, tolerance: float) -> Tensor:
    return (error.total() > tolerance) & ~(error.grid < GRID_SHARE * tolerance)


def needs_stages(error: Estimate, tolerance: float, doubted: Tensor, *, finest: bool) -> Tensor:
    """Unless the grid is the `finest`, a case that is too much for it is left at once."""
    worth_it = error.stages > error.grid / 2 if finest else ~needs_nodes(error, tolerance)
    unsure = doubted & (DOUBT * error.stages > tolerance)
    return torch.where(error.total() > tolerance, worth_it, unsure)


def in_doubt(basis: Basis, medium: Medium, sources: Tensor) -> Tensor:
    """The cases unlike those that the estimate was fitted to. `sources` has (x, z) for each."""
    x, z = sources.T
    width, depth = basis.extent
    from_sides = torch.stack([x, width - x, depth - z]).amin(0)
    return (
        (from_sides < NEAR_SIDE * basis.step)
        | (medium.spread > FAMILIAR_SPREAD * medium.mean)
        | (medium.unresolved > (FAMILIAR_UNRESOLVED * medium.mean) ** 2)
    )


def _aimed(basis: Basis, medium: Medium, change: Tensor) -> Medium:
    """The medium with the statistics of the places where the field is still changing.

    Stages move waves fastest where k² is near their shift, and absorb best where k is near κ.
    """
    density = energy(change) * basis.weights

    def average(values: Tensor, weights: Tensor) -> Tensor:
        return (weights * values).sum((1, 2)) / weights.sum((1, 2))

    k2 = medium.potential.abs()
    mean = average(k2, density)
    variance = average((k2 - mean[:, None, None]).square(), density)
    return medium._replace(
        mean=mean,
        spread=(variance + (LEAST_SPREAD * mean) ** 2).sqrt(),
        impedance=average(k2.sqrt(), (density * medium.absorption).abs()),
    )
