"""The most probable speed, by L-BFGS with frequency continuation; and speeds scattered about it.

Each member minimises ½ ‖residuals − η‖² + ½ ‖ξ − ξ₀‖² over the prior's standard normal numbers ξ.
The first has η = ξ₀ = 0. The others draw both, which would sample the posterior if the forward
map were linear (Oliver, He and Reynolds, 1996).
"""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from wavecast.inversion.estimate import History
from wavecast.inversion.misfit import Misfit
from wavecast.inversion.prior import Prior, normals

REMEMBERED_STEPS = 30
# A stage ends when a step gains less than this share of the objective.
LEAST_GAIN = 1e-7


def lbfgs(
    misfits: list[Misfit],
    prior: Prior,
    history: History,
    rng: np.random.Generator,
    *,
    iterations: int,
    members: int,
    workers: int,
) -> tuple[Tensor, Tensor | None]:
    """The estimate, and the other members' root mean square distance from it."""
    sizes = [prior.size, *(misfit.size for misfit in misfits)]
    draws = [[normals(rng, 1, size) * bool(member) for size in sizes] for member in range(members)]
    stopped, threads = Event(), torch.get_num_threads()

    def descend(member: int) -> Tensor:
        torch.set_num_threads(max(1, threads // workers))
        centre, *noises = draws[member]
        numbers = centre[0].double().numpy()
        # Each stage adds a frequency, and keeps the lower ones.
        for count in range(1, len(misfits) + 1):
            objective = _Objective(prior, centre, misfits[:count], noises[:count])

            def after_step(_: NDArray[np.float64], objective: _Objective = objective) -> None:
                if stopped.is_set():
                    raise InterruptedError
                if member == 0:
                    history.add(objective.misfits[-1].frequency, objective.last_misfit)

            options = {"maxiter": iterations, "maxcor": REMEMBERED_STEPS, "ftol": LEAST_GAIN}
            numbers = minimize(
                objective,
                numbers,
                jac=True,
                method="L-BFGS-B",
                callback=after_step,
                options=options,
            ).x
        return prior.speeds(prior.field(torch.from_numpy(numbers)[None].float()))[0]

    with ThreadPoolExecutor(workers) as pool:
        try:
            best, *others = pool.map(descend, range(members))
        finally:
            stopped.set()  # or Ctrl-C would wait for the members that are running
            torch.set_num_threads(threads)  # a worker's count is also that of all later threads
    return best, (torch.stack(others) - best).square().mean(0).sqrt() if others else None


class _Objective:
    last_misfit: float

    def __init__(self, prior: Prior, centre: Tensor, misfits: list[Misfit], noises: list[Tensor]):
        self.prior, self.centre, self.misfits, self.noises = prior, centre, misfits, noises

    def __call__(self, point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        numbers = torch.from_numpy(point)[None].float().requires_grad_()
        speed = self.prior.speeds(self.prior.field(numbers))
        total = (numbers - self.centre).double().square().sum() / 2
        for misfit, noise in zip(self.misfits, self.noises, strict=True):
            residuals = misfit.residuals(speed)
            total = total + (residuals - noise).double().square().sum() / 2
            self.last_misfit = misfit.relative(residuals)
        (gradient,) = torch.autograd.grad(total, numbers)
        return total.item(), gradient[0].double().numpy()
