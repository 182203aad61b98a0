"""A measured lower bound on the Lipschitz constant of any differentiable map between fields."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from wavecast.analysis.bounds.norms import as_vectors
from wavecast.arguments import checked_whole

# Of a difference, relative to the point: far above float32's rounding, and still nearly linear.
STEP = 2e-4


def lower_bound(function: Callable[[Tensor], Tensor], point: Tensor, steps: int = 6) -> float:
    """How much `function` stretches the worst direction that `steps` iterations find at `point`.

    The answer is the quotient of two inputs' and their outputs' distances, so it is a lower bound
    however far the search has converged.

    Args:
        function: Maps (1, channels, *nodes) to (1, channels, *nodes), on any two grids.
        point: One input, with that leading 1.
        steps: Each costs one forward and one backward pass.
    """
    steps = checked_whole(steps, "steps")
    if point.ndim < 3 or len(point) != 1:
        raise ValueError(f"point has shape {tuple(point.shape)}, but must be (1, channels, ...).")
    if isinstance(function, nn.Module) and function.training:
        raise ValueError("A model in training mode may answer at random. Call its eval() first.")
    step = STEP * (point.norm().item() or 1.0)
    with torch.enable_grad():
        rows, units = _jacobian_rows(function, point, step, steps)
    if not rows.isfinite().all():
        return torch.nan
    if not rows.any():
        return 0.0
    _, gains, directions = torch.linalg.svd(rows, full_matrices=False)
    move = step * directions[0].to(point).view_as(point)
    with torch.no_grad():
        ahead, behind = point + move, point - move
        rise, run = as_vectors(function(ahead) - function(behind)), as_vectors(ahead - behind)
    # Where the map is nearly constant, rounding alone could raise the quotient above the gain.
    return min((rise.norm() / run.norm()).item(), units * gains[0].item())


def _jacobian_rows(
    function: Callable[[Tensor], Tensor], point: Tensor, step: float, steps: int
) -> tuple[Tensor, float]:
    """Uᵀ J, for the orthonormal U of Golub and Kahan's iteration, and the factor to L² norms.

    That is power iteration which keeps its iterates. J v is a finite difference, because the
    compiled models have no forward mode. Its error only turns U, and Uᵀ J is exact for any U.
    """
    variable = point.detach().requires_grad_()
    output = function(variable)
    units = (point[0, 0].numel() / output[0, 0].numel()) ** 0.5
    inputs, outputs = (field.new_zeros(0, field.numel()).double() for field in (point, output))
    rows = inputs
    direction = torch.randn(point.shape, generator=torch.Generator().manual_seed(0)).to(point)
    for _ in range(steps if output.requires_grad else 0):
        if (v := _new_direction(direction, inputs)) is None:
            break
        with torch.no_grad():
            change = function(point + step * v.to(point).view_as(point)) - output
        if (u := _new_direction(change, outputs)) is None:
            break
        weights = u.to(output).view_as(output)
        (direction,) = torch.autograd.grad(output, variable, weights, retain_graph=True)
        inputs, outputs = torch.cat([inputs, v]), torch.cat([outputs, u])
        rows = torch.cat([rows, direction.reshape(1, -1)])
    return rows, units


def _new_direction(field: Tensor, known: Tensor) -> Tensor | None:
    """The unit row along what the orthonormal rows `known` leave of `field`, if anything."""
    row = field.reshape(1, -1).double()
    rest = row - row @ known.T @ known
    return None if rest.norm() <= 1e-7 * row.norm() else rest / rest.norm()
