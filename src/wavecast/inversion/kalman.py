"""Ensemble Kalman inversion (Iglesias, Law and Stuart, 2013), which needs no gradient.

The frequencies are taken in turn. Each one's likelihood is raised to a power that grows from 0
towards 1, in the steps that Iglesias and Yang (2021) derive from the misfits.
"""

import numpy as np
import torch
from torch import Tensor

from wavecast.inversion.estimate import History
from wavecast.inversion.misfit import Misfit
from wavecast.inversion.prior import Prior, normals

# Points, to a correlation length, at which the gain's damping is found.
POINTS_PER_LENGTH = 2
# A squared response counts above so many times its size by chance. Chosen on a validation speed:
# more keeps the ensemble wider, and slows its fit.
CHANCE = 1.5
DIRECTIONS_AT_ONCE = 128


def kalman(
    misfits: list[Misfit],
    prior: Prior,
    history: History,
    rng: np.random.Generator,
    *,
    iterations: int,
    members: int,
) -> tuple[Tensor, Tensor]:
    """The ensemble's mean and standard deviation."""
    fields = prior.field(normals(rng, members, prior.size))
    fields -= fields.mean(0)
    for misfit in misfits:
        power = 0.0
        for _ in range(iterations):
            residuals = misfit.residuals(prior.speeds(fields))
            history.add(misfit.frequency, misfit.relative(residuals))
            step = min(_step(residuals), 1 - power)
            fields += _update(fields, residuals, step, prior, rng)
            if (power := power + step) >= 1:
                break
    speeds = prior.speeds(fields)
    return speeds.mean(0), speeds.std(0)


def _step(residuals: Tensor) -> float:
    half_size, potentials = residuals.shape[1] / 2, residuals.square().sum(1).double() / 2
    return float(max(half_size / potentials.mean(), (half_size / potentials.var()).sqrt()))


def _update(
    fields: Tensor, residuals: Tensor, step: float, prior: Prior, rng: np.random.Generator
) -> Tensor:
    """Each member's move towards its own noisy copy of the data, whose variance is 1 / step.

    It is worked out along the principal directions of the members' predictions, of which there
    are no more than members.
    """
    members, mean = len(fields), residuals.mean(0)
    deviations = residuals - mean
    squares, directions = torch.linalg.eigh((deviations @ deviations.T).double())
    squares = squares.clamp(min=0)[:, None]
    misses = squares * directions.T + directions.T @ (deviations @ mean).double()[:, None]
    noise = (squares / step).sqrt() * normals(rng, members, members)
    weights = ((noise - misses) / (squares + (members - 1) / step)).float()

    anomalies = (fields - fields.mean(0)).flatten(1)
    variance = anomalies.square().mean(0).view(prior.shape)
    responses = (directions.float().T @ anomalies).view(fields.shape)
    for block in responses.split(DIRECTIONS_AT_ONCE):
        block *= _damping(block.square() / variance, prior)
    return (weights.T @ responses.flatten(1)).view(fields.shape)


def _damping(ratios: Tensor, prior: Prior) -> Tensor:
    """The share of a squared response that is not chance, judged over a correlation length.

    `ratios` are 1 on average where a direction tells nothing of the field. Undamped, such chance
    responses move the members where the data are blind, and shrink their spread there.
    """
    (z, to_z), (x, to_x) = (_blur(*axis) for axis in zip(prior.shape, prior.cells, strict=True))
    return to_z @ (1 - CHANCE / (z @ ratios @ x.T)).clamp(min=0) @ to_x.T


def _blur(nodes: int, cells: float) -> tuple[Tensor, Tensor]:
    """Gaussian means around a few points of an axis, and the way back from those to its nodes."""
    count = int(np.clip(POINTS_PER_LENGTH * nodes / cells, 2, nodes))
    points = torch.linspace(0, nodes - 1, count)
    distances = points[:, None] - torch.arange(nodes)
    means = torch.softmax(-((distances / cells) ** 2) / 2, dim=1)
    return means, (1 - distances.T.abs() / points[1]).clamp(min=0)
