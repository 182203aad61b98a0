"""The work of `wavecast predict`: the prediction, its check, and what is said of both."""

from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.cli.job import Job, say, solver_settings
from wavecast.cli.picture import SHOWN, Case, draw, draw_check, evenly_spread
from wavecast.cli.results import result_writer
from wavecast.prediction import BornSurrogate, Surrogate
from wavecast.prediction.born import TOLERANCE
from wavecast.solvers import memory
from wavecast.training.tasks import SurveyTask
from wavecast.velocity.model import VelocityModel

type Arrays = dict[str, NDArray[Any]]

# What a check adds to the result.
CHECKED = ("solved", "error")


def trained_survey(surrogate: Surrogate, model: VelocityModel) -> Job:
    """The run's own frequency, sources and receivers, from the model's corner."""
    task = surrogate.task

    def placed(points: Any) -> NDArray[np.float64]:
        return np.array(points) * np.divide(model.extent, task.extent) + model.origin

    receivers = placed(task.receivers) if isinstance(task, SurveyTask) else None
    return Job(model, np.array([task.frequency]), placed(task.sources), receivers)


class Prediction:
    def __init__(self, surrogate: Surrogate, job: Job, tolerance: float | None, check: bool):
        self._surrogate, self._job, self._check = surrogate, job, check
        self._name, self._options = surrogate.record["model"], {}
        if isinstance(surrogate, BornSurrogate):
            self._options = {"tolerance": TOLERANCE if tolerance is None else tolerance}
        elif tolerance is not None:
            raise ValueError(f"--tolerance is for born. {self._name} cannot adapt to one.")
        is_real = surrogate.task.real_part and not self._options
        self._dtypes: dict[str, Any] = {"pressure": np.float32 if is_real else np.complex64}
        if isinstance(surrogate, BornSurrogate) and surrogate.model.full_speed:
            self._dtypes["estimate"] = np.float32
        if check:
            self._dtypes |= {"solved": self._dtypes["pressure"], "error": np.float32}
        # Labels let a refusal speak in the model's coordinates, but xarray is slow to import.
        self._speed = job.model.labelled() if any(job.model.origin) else job.model.speed
        self._estimates, self._errors = np.zeros((2, *job.shape[:2]))
        self._seconds = np.zeros(2)
        self._worst: tuple[Case, NDArray[Any], NDArray[Any]] | None = None

    def make(self, out: Path | None, plot: Path | None, settings: dict[str, Any]) -> None:
        job = self._job
        needed = np.prod(job.shape[1:], dtype=float) * (56 if self._check else 16)
        memory.require(needed, "the result", "Give --receiver, or fewer sources.")
        job.announce("Predicting for", f"with {self._name}")
        self._rehearse()
        shown = dict.fromkeys(evenly_spread(job, SHOWN) if plot else ())
        settings = settings | {"network": self._name} | self._options
        settings |= {"solver": solver_settings()} if self._check else {}
        with (
            result_writer(out, job, self._dtypes, settings) as write,
            job.progress() as frequencies,
        ):
            for index, frequency in frequencies:
                arrays = self._at(index, frequency)
                write(index, arrays)
                pressure = arrays["pressure"]
                shown |= {case: pressure[case[1]].copy() for case in shown if case[0] == index}
        if plot and self._worst:
            draw_check(plot, job, *self._worst, by=self._name)
        elif plot:
            draw(plot, job, shown, by=self._name)
        self._report()

    def _rehearse(self) -> None:
        """One source: to refuse a frequency early, and to keep loading code out of the times."""
        job = replace(self._job, sources=self._job.sources[:1])
        if self._check or len(job.frequencies) > 1:
            for frequency in sorted({job.frequencies.min(), job.frequencies.max()}):
                self._predicted(job, frequency)
        if self._check:
            job.solved(job.frequencies.max())

    def _predicted(self, job: Job, frequency: float) -> Arrays:
        asked: dict[str, Any] = {"sources": job.sources, "receivers": job.receivers}
        asked |= {"spacing": job.model.spacing, "frequency": frequency} | self._options
        if "estimate" not in self._dtypes:
            return {"pressure": self._surrogate.predict(self._speed, **asked)}
        asked["return_estimate"] = True
        pressure, estimate = self._surrogate.predict(self._speed, **asked)
        return {"pressure": pressure, "estimate": estimate}

    def _at(self, index: int, frequency: float) -> Arrays:
        began = perf_counter()
        arrays = self._predicted(self._job, frequency)
        predicted = perf_counter()
        self._estimates[index] = arrays.get("estimate", 0)
        if not self._check:
            return arrays
        solved: NDArray[Any] = self._job.solved(frequency)
        self._seconds += predicted - began, perf_counter() - predicted
        pressure = arrays["pressure"]
        solved = solved if np.iscomplexobj(pressure) else solved.real
        misfit = abs(pressure - solved)
        norms = [np.linalg.norm(each.reshape(len(each), -1), axis=1) for each in (misfit, solved)]
        self._errors[index] = errors = norms[0] / norms[1]
        if not errors.max() < self._errors.max():
            source = int(errors.argmax())
            self._worst = (index, source), pressure[source].copy(), solved[source].copy()
        return arrays | {"solved": solved, "error": misfit}

    def _report(self) -> None:
        if "estimate" in self._dtypes:
            print(f"Estimated relative error: {_summary(self._estimates)}.")
            limit = self._options["tolerance"]
            if missed := np.count_nonzero(~(self._estimates <= limit)):
                say(
                    f"Warning: {missed:,} of {self._estimates.size:,} wavefields have an estimated "
                    f"error above the tolerance, {limit:g}. Use wavecast solve for those."
                )
        else:
            advice = " Give --check to measure it." * (not self._check)
            print(f"This {self._name} has no estimate of its error.{advice}")
        if self._dtypes["pressure"] is np.float32:
            print("It learned only the real part of the pressure.")
        if self._surrogate.training_spans is None:
            say("The run does not record its training speeds, so yours are not compared with them.")
        if self._check:
            print(f"True relative error: {_summary(self._errors)}.")
            print(
                "Time: {:.3g} s to predict, {:.3g} s to solve".format(*self._seconds),
                f"to a tolerance of {solver_settings()['tolerance']:g}.",
            )


def _summary(errors: NDArray[np.float64]) -> str:
    if errors.size == 1:
        return f"{errors.item():.2g}"
    return f"{errors.mean():.2g} on average, {errors.max():.2g} at worst"
