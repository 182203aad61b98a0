import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from wavecast.report.costs import cost_of_models
from wavecast.report.errors import mean_errors


class Drawn(dict):
    """The figures saved, by their files' stems. The properties are those of the last."""

    @property
    def figure(self):
        return [*self.values()][-1]

    @property
    def texts(self):
        return {text.get_text() for text in self.figure.findobj(Text)}

    @property
    def images(self):
        return [image for axes in self.figure.axes for image in axes.images]


@pytest.fixture
def drawn(monkeypatch):
    """Figures are laid out and kept, and their files left empty."""
    figures = Drawn()

    def keep(figure, path, **options):
        if figures.get(path.stem) is not figure:
            figure.draw_without_rendering()
        figures[path.stem] = figure
        path.touch()

    monkeypatch.setattr(Figure, "savefig", keep)
    return figures


@pytest.fixture
def sample_errors():
    """Per-sample errors whose mean is (model's place + 1) / 10 + set's place + seed / 100."""

    def make(models=("fno",), test_sets=("test",), seeds=(0,), **columns):
        run = {"dataset": "15hz", "variant": "", "depth": 4, "learning_rate": 1e-3, "status": "ok"}
        frames = [
            pd.DataFrame(
                run
                | {"model": model, "seed": seed, "test_set": test_set, "sample": range(3)}
                | {"rel_l2": (i + 1) / 10 + j + seed / 100 + np.array([-0.02, -0.01, 0.03])}
                | columns
            )
            for (i, model), (j, test_set), seed in itertools.product(
                enumerate(models), enumerate(test_sets), seeds
            )
        ]
        return pd.concat(frames, ignore_index=True)

    return make


@pytest.fixture
def costs_of(sample_errors):
    """The costs of models given as {name: (error, ms)}, and the solver that they are set against.

    The solver takes 2, 8 and 32 ms for errors of 1e-2, 1e-3 and 1e-4. Each model's outlay is 60 s:
    1,000 samples at 10 ms, and 50 s of training.
    """
    settings = [(0.1, 0.02, 3), (0.03, 1e-2, 2), (3e-3, 1e-3, 8), (3e-4, 1e-4, 32)]
    solver = pd.DataFrame(
        {"contender": "solver", "tolerance": tolerance, "rel_l2": error, "seconds": ms / 1000}
        for tolerance, error, ms in settings
    ).assign(group="test", samples=5)

    def make(models):
        errors = pd.concat(sample_errors([name], rel_l2=e) for name, (e, _) in models.items())
        names = pd.DataFrame({"model": list(models), "variant": ""})
        timed = names.assign(contender="model", seconds=[ms / 1000 for _, ms in models.values()])
        data = pd.DataFrame([{"contender": "data", "seconds": 0.01}])
        timings = pd.concat([solver, timed, data]).assign(group="test", samples=5)
        training = names.assign(samples_used=1000, training_seconds=50.0)
        return cost_of_models(mean_errors(errors).assign(group="test"), timings, training), solver

    return make
