"""SoftPlus as a proximity operator, from closed forms."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import spence

from wavecast.report.figures.style import PALETTE, saved_figure

BETAS = (1, 2, 5, 10)


def penalty(t: NDArray[np.float64], beta: float) -> NDArray[np.float64]:
    """g(t) = Li₂(exp(−β t)) / β², for t ≥ 0."""
    return spence(-np.expm1(-beta * t)) / beta**2


def softplus(s: NDArray[np.float64], beta: float) -> NDArray[np.float64]:
    """The t that minimises g(t) + (t − s)² / 2."""
    return np.logaddexp(0, beta * s) / beta


def plot_softplus(stem: str | Path) -> None:
    t, s = np.linspace(0, 3, 301), np.linspace(-3, 3, 301)
    with saved_figure(stem, (7, 3), title="SoftPlus as a proximity operator", note="") as figure:
        left, right = figure.subplots(1, 2)
        left.set(title="g(t) = Li₂(exp(−βt)) / β²", xlabel="t", xlim=(-0.5, 3))
        right.set(title="The t that minimises g(t) + (t − s)² / 2", xlabel="s", xlim=(-3, 3))
        left.axvspan(-0.5, 0, color="0.92")
        left.text(-0.25, 0.8, "g = ∞", rotation=90, ha="center", va="center")
        for beta, colour in zip(BETAS, PALETTE, strict=False):
            left.plot(t, penalty(t, beta), color=colour)
            right.plot(s, softplus(s, beta), color=colour, label=f"SoftPlus, β = {beta}")
        right.plot(s, np.maximum(s, 0), color="black", ls=":", label="ReLU")
        right.legend()
