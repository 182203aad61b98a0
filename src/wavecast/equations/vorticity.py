"""Two-dimensional Navier–Stokes, each sample on the coarsest grid that resolves it so far."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import batched
from math import ceil, pi

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, fft

from wavecast.devices import choose_device
from wavecast.equations.initial import gaussian_torus
from wavecast.equations.settings import MOST_STEPS
from wavecast.equations.torus import Torus

# A CPU solves one sample at a time, which stays in its cache.
GPU_BATCH = 128
GRIDS = sorted(side << doublings for side in (64, 96) for doublings in range(8))

_torus = cache(Torus)


def navier_stokes(
    generators: Iterable[Generator],
    *,
    points: int,
    field: str,
    device: str,
    cells: int,
    times: Sequence[float],
    viscosity: float,
    longest_step: float,
    tolerance: float,
) -> Iterator[NDArray[np.float32]]:
    chosen = choose_device(device)
    forcing = published_forcing().to(chosen)
    # A step must also be short against the time in which viscosity damps the forced mode.
    longest_step = min(longest_step, 0.25 / (8 * pi**2 * viscosity))
    for batch in batched(generators, GPU_BATCH if chosen.type == "cuda" else 1):
        start = torch.from_numpy(np.array([gaussian_torus(rng) for rng in batch])).float()
        frames: list[list[Tensor]] = [[] for _ in batch]
        for states in evolve(
            start.to(chosen), forcing, times, viscosity, cells, longest_step, tolerance
        ):
            for own, (torus, w) in zip(frames, states, strict=True):
                spectra = w * torus.to_velocity if field == "velocity" else w[None]
                own.append(torus.values(spectra, points))
        yield from (torch.stack(own, dim=1).cpu().numpy() for own in frames)


def published_forcing(nodes: int = 8) -> Tensor:
    """0.1 (sin + cos)(2π (x + y))."""
    x = torch.arange(nodes, dtype=torch.float64) / nodes
    phase = 2 * pi * (x[:, None] + x)
    return 0.1 * (phase.sin() + phase.cos())


def evolve(
    start: Tensor,
    forcing: Tensor,
    times: Sequence[float],
    viscosity: float,
    cells: int,
    longest_step: float,
    tolerance: float,
) -> Iterator[list[tuple[Torus, Tensor]]]:
    """At each of the times, every sample's grid and its spectrum of vorticity.

    At least once a unit of time, a sample whose finest modes hold more than `tolerance` of its
    norm repeats the stretch on the next grid, up to cells².

    Args:
        start: Vorticity on any square grid, (batch, n, n). It sets the precision and the device.
        forcing: On any square grid, (m, m).
    """
    if times[-1] > MOST_STEPS * min(1, longest_step):
        raise ValueError(
            f"It needs over {MOST_STEPS:,} steps. End sooner, raise longest_step or lower "
            "viscosity."
        )
    sides = [*(side for side in GRIDS if side < cells), cells]
    spectra, forcing = list(fft.rfft2(start, norm="forward")), fft.rfft2(forcing, norm="forward")
    now = 0.0
    for time in sorted({*times, *range(1, ceil(times[-1]))}):
        if now < 1:  # a random start is rough, and viscosity soon smooths it
            levels = [0] * len(start)
        for level, side in enumerate(sides):
            if not (members := [index for index, own in enumerate(levels) if own == level]):
                continue
            torus = _torus(side, start.dtype, start.device)
            w = torch.stack([torus.fitted(spectra[index]) for index in members])
            w = torus.advance(w, torus.fitted(forcing), time - now, viscosity, longest_step)
            for index, new, share in zip(members, w, torus.tail_share(w).tolist(), strict=True):
                if share <= tolerance:
                    spectra[index] = new
                elif side < cells:
                    levels[index] += 1
                else:
                    raise ValueError(
                        f"{cells}² cells do not resolve the flow at t = {time:g}: the finest modes "
                        f"hold {share:.2g} of the vorticity, and tolerance is {tolerance:g}. Raise "
                        "cells, tolerance or viscosity."
                    )
        now = time
        if time in times:
            grids = [_torus(sides[level], start.dtype, start.device) for level in levels]
            yield list(zip(grids, spectra, strict=True))
