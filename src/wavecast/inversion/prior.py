"""The Matérn prior, as a map from independent standard normal numbers to speeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast.fields.matern import Matern, mix, spectra
from wavecast.fields.speeds import lengths_in_cells, sample_speeds
from wavecast.survey import SLOWEST_SPEED

# Estimates may pass the ends of the prior's range by these factors, so that both can be reached.
MARGINS = (0.85, 1.1)
# Correlation lengths between the grid and its periodic image, which leave a correlation under 1%.
PADDING = 3.0
# The modes that are left out hold this share of the variance.
NEGLECTED = 2e-3
RANGE_SAMPLES = 16
# In sides of the domain. A prior with longer lengths allows little more than a constant.
LONGEST = 5.0


class Prior:
    """A Gaussian field about `start`, bent smoothly so that it stays near `speed_range`.

    Its deviation is the usual one of a family that stretches each sample to `speed_range`.
    `cells` are its correlation lengths along z and x, in cells.
    """

    def __init__(
        self,
        start: NDArray[np.floating],
        *,
        lengths: Sequence[float],
        smoothness: float,
        speed_range: Sequence[float],
        convention: str = "published",
    ) -> None:
        self.shape = start.shape
        law: dict[str, Any] = {
            "lengths": lengths,
            "smoothness": smoothness,
            "convention": convention,
        }
        self.deviation = float(
            sample_speeds(RANGE_SAMPLES, shape=self.shape, speed_range=speed_range, **law)
            .std(axis=(1, 2))
            .mean()
        )
        if max(lengths) > LONGEST:
            raise ValueError(
                f"lengths are {tuple(lengths)}, but are fractions of each side, not metres, and at "
                f"most {LONGEST:g}: 0.1 is a tenth of the side."
            )
        if speed_range[0] < SLOWEST_SPEED:
            raise ValueError(
                f"speed_range is {tuple(speed_range)}, which looks like km/s. Give m/s."
            )
        low, high = speed_range[0] * MARGINS[0], speed_range[1] * MARGINS[1]
        if not speed_range[0] <= start.min() <= start.max() <= speed_range[1]:
            worst = start.min() if start.min() < speed_range[0] else start.max()
            raise ValueError(
                f"start holds {worst:g} m/s, outside the prior's speed_range of "
                f"{speed_range[0]:g} to {speed_range[1]:g} m/s. Widen that, or move the start."
            )
        self._middle, self._half = (low + high) / 2, (high - low) / 2
        self._offset = torch.tensor((start - self._middle) / self._half).float().atanh()

        self.cells = cells = lengths_in_cells(self.shape, lengths, convention)
        matern = Matern.of(smoothness, *cells)
        (self._along_z, z), (self._along_x, x) = (
            _waves(*axis)
            for axis in zip(self.shape, cells, (matern.widths_z, matern.widths_x), strict=True)
        )
        variances = mix(matern.weights[:, None] * z, x)
        order = np.argsort(-variances, axis=None, kind="stable")
        held = np.cumsum(variances.ravel()[order])
        kept = order[: np.searchsorted(held, (1 - NEGLECTED) * held[-1]) + 1]
        rows, columns = np.unravel_index(kept, variances.shape)
        self._along_z, self._along_x = (
            self._along_z[:, : rows.max() + 1],
            self._along_x[:, : columns.max() + 1],
        )
        self._places = torch.from_numpy(rows * (columns.max() + 1) + columns)
        self._amplitudes = torch.from_numpy(variances.ravel()[kept]).float().sqrt()
        self.size = len(kept)

    def field(self, numbers: Tensor) -> Tensor:
        """(count, size) -> (count, nz, nx), of unit variance."""
        rows, columns = self._along_z.shape[1], self._along_x.shape[1]
        modes = numbers.new_zeros(len(numbers), rows * columns)
        modes[:, self._places] = self._amplitudes * numbers
        return self._along_z @ modes.view(-1, rows, columns) @ self._along_x.T

    def speeds(self, fields: Tensor) -> Tensor:
        """In m/s. A field of zeros gives the start."""
        bent = torch.tanh(self._offset + self.deviation / self._half * fields)
        return self._middle + self._half * bent


def normals(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, np.float32))


def _waves(
    nodes: int, cells: float, widths: NDArray[np.float64]
) -> tuple[Tensor, NDArray[np.float64]]:
    """One axis's real Fourier modes, longest first, and their variances for each Gaussian width."""
    period = 2 * int(np.ceil((nodes + PADDING * cells) / 2))
    wavenumbers = (np.arange(period) + 1) // 2
    is_sine = (np.arange(period) % 2 == 0) & (wavenumbers > 0)
    phases = 2 * np.pi * np.outer(np.arange(nodes), wavenumbers) / period
    paired = (wavenumbers > 0) & (wavenumbers < period // 2)
    waves = np.where(is_sine, np.sin(phases), np.cos(phases))
    return torch.from_numpy(waves).float(), spectra(widths, period)[:, wavenumbers] * (1 + paired)
