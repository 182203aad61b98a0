"""The distribution of a trained model's kernel weights, read a tensor at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

KERNELS = ("K", "K_real", "K_imag")  # the last part of a tensor's name
REACH, BINS = 8, 81  # deviations on each side of the mean, and bins over them


class Distribution(NamedTuple):
    deviation: float
    excess_kurtosis: float  # 0 for a Gaussian, 3 for a Laplace distribution
    centres: NDArray[np.float64]  # of the bins, in deviations from the mean
    density: NDArray[np.float64]


def kernel_distribution(file: Path) -> Distribution | None:
    """None if the weights do not vary.

    Exact zeros are left out: they are weights that started so, and that no gradient reaches, such
    as the imaginary parts of the constant mode.
    """
    count, total = sum((np.array([w.size, w.sum()]) for w in _kernels(file)), np.zeros(2))
    if not count:
        return None
    mean, moments = total / count, np.zeros(2)
    for weights in _kernels(file):
        squares = np.square(weights - mean)
        moments += squares.sum() / count, squares @ squares / count
    variance, fourth = moments
    if not variance > 0:
        return None
    deviation = np.sqrt(variance)
    span = mean - REACH * deviation, mean + REACH * deviation
    counts = sum((np.histogram(w, BINS, span)[0] for w in _kernels(file)), np.zeros(BINS))
    edges, step = np.linspace(-REACH, REACH, BINS + 1, retstep=True)
    return Distribution(
        deviation, fourth / variance**2 - 3, edges[:-1] + step / 2, counts / (count * step)
    )


def _kernels(file: Path) -> Iterator[NDArray[np.float64]]:
    with safe_open(file, "numpy") as tensors:
        names = tensors.keys()
        for name in names:
            if name.rpartition(".")[2] in KERNELS:
                weights = tensors.get_tensor(name)
                yield weights[weights != 0].astype(float)
