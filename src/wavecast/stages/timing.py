"""Time the models and the solver, in turns, on the same speeds and receivers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavecast.acquisition import stored_geometry
from wavecast.datasets.reading import Store
from wavecast.models import model_named
from wavecast.prediction import ignore_doubts, load
from wavecast.report.csv_files import write_csv
from wavecast.solvers import solve
from wavecast.stages.weights import require_current

# The reference is solved to this share of the tightest tolerance that is timed.
REFERENCE_SHARE = 1 / 20


class Contender(NamedTuple):
    columns: dict[str, Any]
    answer: Callable[[NDArray[np.float32]], NDArray[Any]]


def run(
    settings: dict[str, Any], *, datasets: list[Path], weights: list[Path], timings: Path
) -> None:
    require_current(weights, settings["trained_with"])
    ignore_doubts()  # The true errors are measured here.
    speeds: dict[str, list[NDArray[np.float32]]] = {}
    for path, part in zip(datasets, settings["parts"], strict=True):
        store = Store(path, part["data"])
        speeds.setdefault(part["group"], []).append(store["speed"][: part["samples"]])
    survey = store.settings["solve"]["survey"]
    job = stored_geometry(survey, store["speed"].shape[1:]) | {"frequency": survey["frequency"]}
    solver: Callable[..., NDArray[Any]] = partial(solve, **job, threads=1)
    scored = np.real if settings["real_part"] else np.asarray
    tolerances = settings["tolerances"]

    contenders = [
        Contender({"contender": "solver", "tolerance": each}, partial(solver, tolerance=each))
        for each in tolerances
    ]
    for file, columns in zip(weights, settings["runs"], strict=True):
        model = load(file, device="cpu")
        # As it is scored: with its fixed stages, and none added on its own estimate.
        estimates = model_named(columns["model"]).estimates_error
        options = job | {"tolerance": None} if estimates else job
        contenders.append(
            Contender({"contender": "model"} | columns, partial(model.predict, **options))
        )
    # What a sample of the training data cost.
    data = Contender({"contender": "data"}, partial(solver, **settings["solver"]))

    rows = []
    for place, (group, parts) in enumerate(speeds.items()):
        speed = np.concatenate(parts)
        reference = solver(speed, tolerance=REFERENCE_SHARE * min(tolerances))
        entrants = contenders if place else [*contenders, data]
        results = race(entrants, speed, reference, settings["rounds"], scored)
        rows += [{"group": group} | row for row in results]
    write_csv(pd.DataFrame(rows), timings)


def race(
    contenders: list[Contender],
    speed: NDArray[np.float32],
    reference: NDArray[Any],
    rounds: int,
    scored: Callable[[NDArray[Any]], NDArray[Any]] = np.asarray,
) -> list[dict[str, Any]]:
    """Each contender's median CPU seconds a sample, and its mean error in the `scored` part."""
    seconds, errors = np.empty((rounds, len(contenders))), np.empty(len(contenders))
    for turn, index in np.ndindex(seconds.shape):
        # Warm before every timing: the others push a contender's set-up out of the caches.
        answer = contenders[index].answer(speed)
        errors[index] = np.mean(_norms(scored(answer - reference)) / _norms(scored(reference)))
        began = process_time()
        contenders[index].answer(speed)
        seconds[turn, index] = (process_time() - began) / len(speed)
    return [
        contender.columns | {"samples": len(speed), "seconds": time, "rel_l2": error}
        for contender, time, error in zip(contenders, np.median(seconds, 0), errors, strict=True)
    ]


def _norms(fields: NDArray[Any]) -> NDArray[np.float64]:
    return np.linalg.norm(fields.reshape(len(fields), -1), axis=1)
