"""Survey data: pressures at several frequencies, and where they were recorded."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wavecast import survey
from wavecast.acquisition import stored_geometry
from wavecast.arguments import checked_shape, checked_whole
from wavecast.arrays import load_arrays, save_arrays
from wavecast.datasets.reading import Store
from wavecast.inversion_options import DATA_TOLERANCE, NOISE
from wavecast.seeds import seed_sequence
from wavecast.solvers import solve

NEEDED = ("pressure", "frequencies", "sources", "receivers", "shape", "spacing")
OPTIONAL = ("noise", "truth")


class Observations:
    """A survey.

    Args:
        pressure: Of unit sources, as `solve` gives it: complex (frequencies, sources, receivers).
        frequencies: In Hz, in any order.
        sources, receivers: Rows of (x, z) in m.
        shape, spacing: The grid of the speed to recover: (nz, nx), and m or (dx, dz).
        noise: Its norm over that of the pressure, at each frequency.
        truth: The speed in m/s, if known. It is used only to score an estimate.
    """

    def __init__(
        self,
        pressure: ArrayLike,
        *,
        frequencies: ArrayLike,
        sources: ArrayLike,
        receivers: ArrayLike,
        shape: Any,
        spacing: ArrayLike,
        noise: Any = NOISE,
        truth: ArrayLike | None = None,
    ) -> None:
        self.shape = nz, nx = checked_shape(shape)
        self.spacing = dx, dz = survey.checked_spacing(spacing)
        self.extent = (nx - 1) * dx, (nz - 1) * dz
        self.sources = survey.checked_sources(sources, self.extent)
        self.receivers = survey.checked_positions(receivers, "receivers", self.extent)
        if not self.receivers[:, 1].any():
            raise ValueError(
                "All receivers are on the free surface, where pressure is zero. Give their depth."
            )
        self.noise = checked_noise(noise)
        self.truth = None if truth is None else self.on_the_grid(truth, "truth")
        hertz = checked_frequencies(frequencies)
        values = _checked_pressure(pressure, hertz, len(self.sources), len(self.receivers))
        order = np.argsort(hertz)
        self.frequencies, self.pressure = sorted(hertz), values[order]

    @property
    def geometry(self) -> dict[str, Any]:
        """As `solve` and `predict` take it."""
        return {"spacing": self.spacing, "sources": self.sources, "receivers": self.receivers}

    def on_the_grid(self, speed: ArrayLike, name: str) -> np.ndarray:
        if np.shape(speed) != self.shape:
            raise ValueError(f"{name} has shape {np.shape(speed)}, but the grid is {self.shape}.")
        try:
            return survey.checked_speed(speed)
        except ValueError as error:
            raise ValueError(f"In {name}, {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        save_arrays(path, {name: getattr(self, name) for name in (*NEEDED, *OPTIONAL)})

    @classmethod
    def load(cls, path: str | os.PathLike[str], sample: int | None = None) -> Self:
        """From an .npz file, or from one sample of a data set: by default its first."""
        if Path(path).is_dir():
            arrays = _stored_sample(path, sample or 0)
        elif sample is None:
            arrays = load_arrays(path, NEEDED, OPTIONAL)
        else:
            raise ValueError(f"sample is {sample}, but {path} is no data set. Leave sample out.")
        try:
            return cls(**arrays)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def simulate(
        cls,
        speed: ArrayLike,
        *,
        spacing: ArrayLike,
        frequencies: Sequence[float],
        sources: ArrayLike,
        receivers: ArrayLike,
        noise: float = NOISE,
        tolerance: float = DATA_TOLERANCE,
        seed: int = 0,
    ) -> Self:
        """Solve for an (nz, nx) speed, and add white Gaussian noise."""
        if np.ndim(speed) != 2:
            raise ValueError(f"speed must have shape (nz, nx), but has shape {np.shape(speed)}.")
        geometry: dict[str, Any] = {"spacing": spacing, "sources": sources, "receivers": receivers}
        noise, seed, pressure = checked_noise(noise), checked_whole(seed, "seed", 0), []
        for frequency in checked_frequencies(frequencies):
            clean = solve(np.asarray(speed), frequency=frequency, tolerance=tolerance, **geometry)
            rng = np.random.default_rng(seed_sequence(seed, "noise", repr(frequency)))
            white = rng.standard_normal((*clean.shape, 2)) @ [1, 1j]
            pressure.append(clean + noise_deviation(clean, noise) * white)
        known = {"shape": np.shape(speed), "noise": noise, "truth": speed}
        return cls(pressure, frequencies=frequencies, **geometry, **known)  # type: ignore[arg-type]


def _stored_sample(path: str | os.PathLike[str], sample: int) -> dict[str, Any]:
    store = Store(path)
    if "solve" not in store.settings:
        raise ValueError(
            f"{path} is a shard. Give a data set, such as data/quick/survey/test.zarr."
        )
    rows = slice(checked_whole(sample, "sample", 0, len(store.samples) - 1), sample + 1)
    recorded, (speed,) = store.settings["solve"]["survey"], store["speed"][rows]
    pressure = store["pressure"][rows] / complex(*recorded["amplitude"])
    return {
        "pressure": pressure.reshape(*pressure.shape[:2], -1),
        "frequencies": [recorded["frequency"]],
        "shape": speed.shape,
        "truth": speed,
        **stored_geometry(recorded, speed.shape),
    }


def noise_deviation(pressure: np.ndarray, noise: float) -> float:
    """Of each real and each imaginary part."""
    return noise * float(np.sqrt(np.mean(abs(pressure) ** 2) / 2))


def checked_noise(noise: Any) -> float:
    if (share := survey.checked_positive(noise, "noise")) >= 1:
        raise ValueError(f"noise is {share:g}, but is a fraction below 1. For 1%, give 0.01.")
    return share


def checked_frequencies(frequencies: Any) -> list[float]:
    hertz = [survey.checked_positive(f, "each frequency") for f in np.ravel(frequencies).tolist()]
    if not hertz or len(set(hertz)) < len(hertz):
        raise ValueError(f"frequencies are {hertz}. Give at least one, and each once.")
    return hertz


def _checked_pressure(pressure: Any, hertz: list[float], *counts: int) -> np.ndarray:
    values, shape = np.asarray(pressure), (len(hertz), *counts)
    if values.dtype.kind != "c":
        raise ValueError(f"pressure must be complex, but holds {values.dtype.name} values.")
    if values.shape != shape and (1, *values.shape) != shape:
        raise ValueError(
            f"pressure has shape {values.shape}, but must be (frequencies, sources, receivers), "
            f"which is {shape}."
        )
    values = values.reshape(shape).astype(complex)
    if bad := np.argwhere(~np.isfinite(values)).tolist():
        raise ValueError(
            f"pressure{bad[0]} is not finite ({len(bad):,} values in all). Leave out the sources "
            "or receivers that have gaps."
        )
    for frequency, recorded in zip(hertz, values, strict=True):
        if not recorded.any():
            raise ValueError(f"pressure is zero throughout at {frequency:g} Hz. Leave that out.")
    return values
