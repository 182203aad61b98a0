"""A wave speed as born's grid holds it: k² projected onto the basis, and its statistics."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, pi
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wavecast.models.born.axis import Axis
from wavecast.models.born.basis import Basis
from wavecast.solvers.schemes import gauss, lagrange

# Quadrature points to each node of born's grid, at least.
POINTS_PER_NODE = 3
# The least spread, against the mean of k². Without it a constant medium would get real shifts.
LEAST_SPREAD = 0.2
# A full step on the absorbing sides lets waves grow there, in media of high contrast.
SIDE_DAMPING = 0.7
# The Gaussian that defines the detail, in radians of the mean wave.
SMOOTHING = 1.45
# The detail's local variance, in squared spreads, at which the roughness is a half.
HALF_ROUGH = 0.05
# Past this spread, against the mean, detail and roughness fade, and the stages become plain ones.
# The training family's is about 0.4, and stages learned there blow up at 1.
TRUSTED_SPREAD = 0.7


class Medium(NamedTuple):
    """Samples lie along the first axis."""

    potential: Tensor  # k² at the nodes
    absorption: Tensor  # k on the absorbing sides, as a density; 0 inside
    damping: Tensor  # of a stage's step: 1 inside, less on those sides
    detail: Tensor  # k² less its mean over the surrounding radian or so
    roughness: Tensor  # from 0 where there is no such detail, towards 1
    mean_roughness: Tensor
    impedance: Tensor  # κ, the mean of k on those sides
    mean: Tensor  # of k²
    spread: Tensor  # its standard deviation
    reach: Tensor  # how far its large values lie above the mean
    unresolved: Tensor  # the variance of k² that the grid misses
    at_source: Tensor  # how much k² varies around a case's source; 0 until it has one

    def take(self, samples: Tensor) -> "Medium":
        return Medium(*(part[samples] for part in self))


class _Quadrature(NamedTuple):
    places: Tensor  # within a cell
    projection: Tensor  # (nodes, points), the free surface's node included
    point_shares: Tensor  # of the axis's length
    node_shares: Tensor


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def _quadrature(basis: Basis, axis: Axis, given: int) -> _Quadrature:
    """Gauss points in each cell of the `given` nodes, ordered (place in the cell, cell)."""
    cells = given - 1
    per_cell = len(axis.weights) / cells
    places, weights = gauss(max(2, ceil(POINTS_PER_NODE * per_cell)))
    # Near the sides the basis varies faster than these points can follow. So a finer rule
    # integrates it against the polynomial that passes through a cell's values.
    fine, fine_weights = gauss(2 * len(places) + 2)
    cardinals = axis.cardinals((fine[:, None] + np.arange(cells)).ravel() * axis.length / cells)
    rule = lagrange(places, fine).T * fine_weights / cells
    tests = (rule @ cardinals.reshape(len(fine), -1)).reshape(len(places) * cells, -1).T
    shares = weights.repeat(cells) / cells
    totals = tests.sum(axis=1)
    return _Quadrature(*map(basis.tensor, (places, tests / totals[:, None], shares, totals)))


def _at_points(values: Tensor, places: Tensor, dim: int) -> Tensor:
    cells = values.shape[dim] - 1
    start, end = values.narrow(dim, 0, cells), values.narrow(dim, 1, cells)
    places = places.reshape(-1, *[1] * -dim)
    return torch.lerp(start.unsqueeze(dim - 1), end.unsqueeze(dim - 1), places).flatten(
        dim - 1, dim
    )


def medium_on(basis: Basis, speed: Tensor, frequency: float) -> Medium:
    """From bilinear speeds (sample, z, x) in m/s, on any grid over the domain."""
    z, x = _quadrature(basis, basis.z, speed.shape[1]), _quadrature(basis, basis.x, speed.shape[2])
    reduced = speed / (2 * pi * frequency)  # 1 / k
    projected, fourth_moments = [], []
    # One sample's quadrature points fit the cache.
    for piece in reduced.split(len(speed) if speed.is_cuda else 1):
        squares = _at_points(_at_points(piece, x.places, -1), z.places, -2).pow(-2)
        projected.append(x.projection @ (z.projection @ squares).mT)
        fourth_moments.append(z.point_shares @ squares.detach().square() @ x.point_shares)
    k2 = torch.cat(projected)

    def average(field: Tensor) -> Tensor:
        return x.node_shares @ field @ z.node_shares

    mean = average(k2)
    excess = k2 - mean[:, None, None]
    variance, floor = average(excess.square()), (LEAST_SPREAD * mean) ** 2
    spread = (variance + floor).sqrt()
    # A sixth moment is near the maximum, yet smooth in the speed.
    ratio = (excess / spread[:, None, None]).square()
    reach = spread * (1 + average(ratio**3).abs()) ** (1 / 6)
    unresolved = (torch.cat(fourth_moments) - mean**2 - variance).detach().clamp(min=0)

    sides = _at_points(reduced[:, :, [0, -1]].mT, z.places, -1).reciprocal()
    bottom = _at_points(reduced[:, -1], x.places, -1).reciprocal()
    impedance = (sides.sum(1) @ z.point_shares + bottom @ x.point_shares) / 3
    on_sides, on_bottom = sides @ z.projection[1:].T, bottom @ x.projection.T
    potential = k2[..., 1:].contiguous()
    absorption = torch.zeros_like(potential)
    absorption[:, [0, -1]] = on_sides / basis.x.weights[0]
    absorption[..., -1] += on_bottom / basis.z.weights[-1]
    on_edges = torch.zeros_like(absorption)
    on_edges[:, [0, -1]], on_edges[..., -1] = on_sides, on_bottom
    kappa = impedance[:, None, None]
    # The stages absorb with κ in place of k, and so overshoot by (k + κ) / 2κ.
    on_edges = SIDE_DAMPING * 2 * kappa / (on_edges.abs() + kappa)
    damping = basis.interior + (1 - basis.interior) * on_edges

    along_x, along_z = _smoothers(basis, mean)
    detail = potential - along_x @ potential @ along_z.mT
    local = along_x @ (detail / spread[:, None, None]).square() @ along_z.mT
    trust = 1 / (1 + (spread / mean / TRUSTED_SPREAD)[:, None, None] ** 12)
    detail, roughness = trust * detail, trust * local / (local + HALF_ROUGH)
    mean_roughness = x.node_shares @ roughness @ z.node_shares[1:]
    return Medium(
        potential,
        absorption,
        damping,
        detail,
        roughness,
        mean_roughness,
        impedance,
        mean,
        spread,
        reach,
        unresolved,
        torch.zeros_like(mean),
    )


def _smoothers(basis: Basis, mean: Tensor) -> Iterator[Tensor]:
    """For each axis, (sample, nodes, nodes): Gaussian means."""
    for distances, weights in zip(basis.squared_distances, basis.axis_weights, strict=True):
        # The clamp keeps out denormal numbers, which are slow.
        exponent = (distances * (mean[:, None, None] / (-2 * SMOOTHING**2))).clamp(min=-20)
        kernel = exponent.exp() * weights
        yield kernel / kernel.sum(-1, keepdim=True)
