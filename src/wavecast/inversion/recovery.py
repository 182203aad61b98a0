"""`invert`: the checks of its arguments, and the choice of method and forward map."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from wavecast import inversion_options as usual
from wavecast.arguments import checked_whole, choices
from wavecast.inversion.estimate import Estimate, History, Step
from wavecast.inversion.kalman import kalman
from wavecast.inversion.lbfgs import lbfgs
from wavecast.inversion.misfit import solver_misfits, surrogate_misfits
from wavecast.inversion.observations import Observations, checked_frequencies
from wavecast.inversion.prior import Prior, normals
from wavecast.prediction import SHIPPED, Surrogate, ignore_doubts, load
from wavecast.seeds import seed_sequence
from wavecast.solvers import memory
from wavecast.solvers.helmholtz import default_threads

type Forward = str | os.PathLike[str] | Surrogate

# Draws from the prior on which a surrogate's error is measured.
ERROR_DRAWS = 4


def invert(
    data: Observations | str | os.PathLike[str],
    *,
    method: str = "lbfgs",
    forward: Forward = usual.SOLVER,
    start: ArrayLike = usual.START,
    lengths: Sequence[float] = usual.LENGTHS,
    smoothness: float = usual.SMOOTHNESS,
    speed_range: Sequence[float] = usual.SPEED_RANGE,
    convention: str = "published",
    frequencies: Sequence[float] | None = None,
    iterations: int | None = None,
    members: int | None = None,
    seed: int = 0,
    watcher: Callable[[Step], Any] | None = None,
) -> Estimate:
    """Recover a wave speed from a survey, under a Matérn prior about `start`.

    Args:
        data: The survey, or what `Observations.load` takes.
        method: "lbfgs", or "kalman" for ensemble Kalman inversion.
        forward: "solver", a surrogate, or what `wavecast.load` takes.
        start: In m/s: one number, or (nz, nx).
        lengths, smoothness, speed_range, convention: The prior, as for `sample_speeds`.
        frequencies: Which of the data's to use. By default, all that the forward map takes.
        iterations: At most so many for each frequency.
        members: Of the ensemble that gives the spread. For "lbfgs", the estimate is one of them.
        watcher: Called with each step.
    """
    if method not in usual.METHODS:
        raise ValueError(f"method is {method!r}. {choices(method, usual.METHODS)}")
    effort = usual.METHODS[method]
    iterations = checked_whole(
        effort.iterations if iterations is None else iterations, "iterations"
    )
    members = effort.members if members is None else members
    members = checked_whole(members, "members", effort.fewest_members)
    rng = np.random.default_rng(seed_sequence(checked_whole(seed, "seed", 0), "inversion"))
    data = data if isinstance(data, Observations) else Observations.load(data)
    hertz = _among(data.frequencies, frequencies)
    numbers = np.prod(data.shape, dtype=float) + 2 * data.pressure[0].size + 2 * members
    memory.require(20 * members * numbers, f"an ensemble of {members:,}", "Take fewer members.")
    start = data.on_the_grid(np.full(data.shape, start) if np.ndim(start) == 0 else start, "start")
    law: dict[str, Any] = {"lengths": lengths, "smoothness": smoothness, "speed_range": speed_range}
    prior = Prior(start, convention=convention, **law)

    surrogate = _surrogate(forward)
    history = History(watcher)
    misfits = exact = solver_misfits(data, hertz)
    # A surrogate may doubt itself at the wild speeds on the way. The solver checks the last one.
    with warnings.catch_warnings(), torch.no_grad():
        ignore_doubts()
        if surrogate:
            draws = prior.speeds(prior.field(normals(rng, ERROR_DRAWS, prior.size)))
            misfits = surrogate_misfits(
                surrogate, data, exact, draws, strict=frequencies is not None
            )
        job = misfits, prior, history, rng
        spread: torch.Tensor | None
        if method == "kalman":
            speed, spread = kalman(*job, iterations=iterations, members=members)
        else:
            # A surrogate spreads each call over the cores; the solver takes one for a medium.
            workers = 1 if surrogate else min(default_threads(), members)
            speed, spread = lbfgs(*job, iterations=iterations, members=members, workers=workers)
    used = [misfit.frequency for misfit in misfits]
    checks = [misfit for misfit in exact if misfit.frequency in used]
    return Estimate(
        speed=speed.numpy(),
        start=start,
        spacing=data.spacing,
        frequencies=np.array(used),
        misfits=np.array([check.relative(check.residuals(speed[None])) for check in checks]),
        noise=data.noise,
        history=np.array(history.steps).reshape(-1, len(Step._fields)),
        seconds=history.seconds,
        method=method,
        forward=surrogate.record["model"] if surrogate else usual.SOLVER,
        spread=None if spread is None else spread.numpy(),
        truth=data.truth,
    )


def _surrogate(forward: Forward) -> Surrogate | None:
    if isinstance(forward, Surrogate):
        return forward
    if forward not in (usual.SOLVER, *SHIPPED) and not Path(forward).expanduser().exists():
        raise ValueError(f"forward is {forward}, but must be solver, born or a run's folder.")
    return None if forward == usual.SOLVER else load(forward)


def _among(recorded: list[float], chosen: Sequence[float] | None) -> list[float]:
    if chosen is None:
        return recorded
    found = set()
    for frequency in checked_frequencies(chosen):
        # Loosely, since the file may hold single precision.
        if not (matches := {each for each in recorded if np.isclose(each, frequency)}):
            listed = ", ".join(f"{each:g}" for each in recorded)
            raise ValueError(f"The data are for {listed} Hz, and not for {frequency:g} Hz.")
        found |= matches
    return sorted(found)
