"""Errors of real or complex fields, (sample, ...) -> (sample,), in any dimension."""

import torch
from torch import Tensor


def relative_error(prediction: Tensor, truth: Tensor, order: float = 2) -> Tensor:
    """‖prediction - truth‖ / ‖truth‖ in the given vector norm."""
    if prediction.shape != truth.shape:
        raise ValueError(
            f"The prediction has shape {tuple(prediction.shape)}, "
            f"but the truth has shape {tuple(truth.shape)}."
        )
    error = torch.linalg.vector_norm((prediction - truth).flatten(1), order, dim=1)
    return error / torch.linalg.vector_norm(truth.flatten(1), order, dim=1)


def far_error(prediction: Tensor, truth: Tensor, distances: Tensor) -> Tensor:
    """The relative L² error over the farther half of a sample's values, by their `distances`.

    Most of a survey's norm is the direct wave beside each source, which any model gets right.
    """
    far = distances >= distances.median()
    return relative_error(prediction * far, truth * far)


def wavefield_errors(prediction: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """The errors reported for complex wavefields. `rel_magnitude` ignores the phase."""
    return {
        "rel_l2": relative_error(prediction, truth),
        "rel_max": relative_error(prediction, truth, torch.inf),
        "rel_magnitude": relative_error(prediction.abs(), truth.abs()),
    }
