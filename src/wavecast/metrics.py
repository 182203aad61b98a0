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


def boundary_error(prediction: Tensor, truth: Tensor) -> Tensor:
    """bRMSE: the root mean square error over the grid's outermost points. It is not relative."""
    on_edge = torch.ones_like(truth[0], dtype=torch.bool)
    on_edge[(slice(1, -1),) * on_edge.ndim] = False
    return (prediction - truth)[:, on_edge].square().mean(1).sqrt()


class ErrorSpectrum:
    """fRMSE of Takamoto et al. (2022), which pools a set's samples before it takes the root.

    E(k) = √(mean over samples of Σ |DFT(error)|²) / (number of points). The sum is over the
    non-negative wavenumbers with ⌊|k|⌋ = k, up to half the shortest side. It is not relative.
    """

    BANDS = {"frmse_low": slice(0, 4), "frmse_mid": slice(4, 12), "frmse_high": slice(12, None)}

    def __init__(self) -> None:
        self.power, self.samples = torch.zeros((), dtype=torch.float64), 0

    def add(self, prediction: Tensor, truth: Tensor) -> None:
        """Real fields, (sample, *grid)."""
        error, axes = (prediction - truth).double(), range(1, truth.ndim)
        shells = min(truth.shape[1:]) // 2
        spectrum = torch.fft.rfftn(error, dim=tuple(axes), norm="forward")
        power = spectrum[:, *(slice(shells) for _ in axes)].abs().square().sum(0).cpu()
        wavenumbers = torch.meshgrid(*(torch.arange(shells).double() for _ in axes), indexing="ij")
        shell = torch.stack(wavenumbers).square().sum(0).sqrt().long()
        self.power = self.power + shell.flatten().bincount(power.flatten())[:shells]
        self.samples += len(truth)

    def errors(self) -> dict[str, float]:
        """The mean of E over each band; not a number where the grid holds none of it."""
        spectrum = (self.power / self.samples).sqrt()
        return {name: float(spectrum[band].mean()) for name, band in self.BANDS.items()}
