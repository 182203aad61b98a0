"""A data set's receivers and amplitude, as the config, the stages and the tasks all need them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def receiver_axes(survey: Mapping[str, Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The x of the receivers' columns and the z of their rows in m, from `Dataset.survey()`."""
    if line := survey.get("receivers"):
        return np.linspace(line["x"][0], line["x"][1], line["count"]), np.array([line["z"]])
    (width, depth), (nz, nx) = survey["extent"], survey["wavefield_grid"]
    return np.linspace(0, width, nx), np.linspace(0, depth, nz)


def receiver_positions(survey: Mapping[str, Any]) -> NDArray[np.float64]:
    """Rows of (x, z) in m, in the order of a source's stored pressure, flattened."""
    return np.stack(np.meshgrid(*receiver_axes(survey)), axis=-1).reshape(-1, 2)


def stored_geometry(survey: Mapping[str, Any], shape: Sequence[int]) -> dict[str, Any]:
    """The spacing, sources and receivers that `solve` takes, for speeds of this (nz, nx)."""
    return {
        "spacing": np.array(survey["extent"]) / (np.array(shape[::-1]) - 1),
        "sources": np.array(survey["sources"]),
        "receivers": receiver_positions(survey),
    }


def distances(sources: ArrayLike, receivers: ArrayLike) -> NDArray[np.float64]:
    """(sources, receivers), from rows of (x, z)."""
    return np.linalg.norm(np.asarray(sources)[:, None] - np.asarray(receivers), axis=-1)


def check_real_amplitude(amplitude: complex) -> None:
    """The real part of a complex multiple of a wavefield does not give a unit source's."""
    if amplitude.imag:
        raise ValueError(
            f"amplitude is [{amplitude.real:g}, {amplitude.imag:g}], but real_part needs a real "
            "one, such as [1, 0]: predictions could not be scaled to a unit source."
        )
