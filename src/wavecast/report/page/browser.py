"""What the browser of predictions shows: each model's best, median and worst sample."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavecast.report.figures.scales import (
    COLOUR_PERCENTILE,
    ERROR_MAP,
    PRESSURE_MAP,
    SPEED_MAP,
    SURVEY_PERCENTILE,
    colour_limit,
    error_limits,
    survey_span,
)
from wavecast.report.page.pictures import packed, palette
from wavecast.report.table_files import error_text

FORMAT_VERSION = 1


class Case(NamedTuple):
    """One sample as one model saw it. The pressures are 2-D, as `View.of` gives them."""

    sample: int
    error: float
    speed: NDArray[Any]
    reference: NDArray[Any]
    prediction: NDArray[Any]


class Scored(NamedTuple):
    """One model on one test set."""

    mean: float
    cases: dict[str, Case]  # by rank


class View(NamedTuple):
    """How a sample's pressure, (source, ...), becomes a picture. All lengths are in m."""

    extent: tuple[float, float]  # of the speed: width and depth
    sources: list[list[float]]  # rows of (x, z)
    line: list[list[float]]  # the receivers, if they form a line; else they cover the domain

    def of(self, pressure: NDArray[Any]) -> NDArray[Any]:
        """A survey's sources against its receivers, or else the first source's wavefield."""
        return pressure.reshape(len(pressure), -1) if self.line else pressure[0]

    def axes(self) -> dict[str, Any]:
        """Each axis has a label and its first and last nodes' positions."""
        width, depth = self.extent
        domain = {"across": ["x (m)", 0, width], "down": ["Depth (m)", 0, depth]}
        if not self.line:
            return {"speed": domain, "pressure": domain, "sources": self.sources[:1], "line": []}
        survey = {
            "across": survey_span("Receiver", self.line),
            "down": survey_span("Source", self.sources),
        }
        return {"speed": domain, "pressure": survey, "sources": self.sources, "line": self.line}


def ranked_samples(errors: pd.Series) -> dict[str, int]:
    """The index of the best, median and worst. A failure is the worst; an even count's median is
    the better of the middle two."""
    order = errors.sort_values(kind="stable", na_position="last").index
    return {"best": order[0], "median": order[(len(order) - 1) // 2], "worst": order[-1]}


class Browser:
    """Gathers the data of assets/browser.js. A picture that several models share is kept once."""

    def __init__(self) -> None:
        self._experiments: list[dict[str, Any]] = []
        self._pictures: dict[str, int] = {}

    def add(
        self, name: str, view: View, sets: Mapping[str, Mapping[str, Scored]], about: str, note: str
    ) -> None:
        """Add an experiment, given by the label of the test set and then of the model."""
        percentile = SURVEY_PERCENTILE if view.line else COLOUR_PERCENTILE
        shown = [self._test_set(label, models, percentile) for label, models in sets.items()]
        self._experiments.append(
            {"label": name, "about": about, "note": note, "axes": view.axes(), "sets": shown}
        )

    def data(self) -> dict[str, Any]:
        maps = {"speed": SPEED_MAP, "pressure": PRESSURE_MAP, "error": ERROR_MAP}
        return {
            "format_version": FORMAT_VERSION,
            "palettes": {scale: palette(name) for scale, name in maps.items()},
            "experiments": self._experiments,
            "pictures": list(self._pictures),
        }

    def _test_set(
        self, label: str, models: Mapping[str, Scored], percentile: float
    ) -> dict[str, Any]:
        """All its models and ranks share their colour limits."""
        cases = [case for scored in models.values() for case in scored.cases.values()]
        slowest, fastest = min(c.speed.min() for c in cases), max(c.speed.max() for c in cases)
        pressure = colour_limit([abs(case.reference.real) for case in cases], percentile)
        least, most = error_limits(map(_misfit, cases))
        limits = {
            "speed": (float(slowest), float(max(fastest, slowest + 1))),
            "pressure": (-pressure, pressure),
            "error": (least, most),
        }
        shown = [
            {
                "label": model,
                "mean": error_text(scored.mean),
                "cases": {rank: self._case(case, limits) for rank, case in scored.cases.items()},
            }
            for model, scored in models.items()
        ]
        return {"label": label, "limits": limits, "models": shown}

    def _case(self, case: Case, limits: dict[str, tuple[float, float]]) -> dict[str, Any]:
        least, most = limits["error"]
        pictures = {
            "speed": packed(case.speed, limits["speed"]),
            "reference": packed(case.reference.real, limits["pressure"]),
            "prediction": packed(case.prediction.real, limits["pressure"]),
            "error": packed(
                np.log(np.maximum(_misfit(case), least)), (np.log(least), np.log(most))
            ),
        }
        places = {
            panel: self._pictures.setdefault(picture, len(self._pictures))
            for panel, picture in pictures.items()
        }
        return {"sample": int(case.sample), "error": error_text(case.error), "pictures": places}


def _misfit(case: Case) -> NDArray[Any]:
    return abs(case.prediction - case.reference)
