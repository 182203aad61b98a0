"""A trained model in place of the solver."""

import os
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

from wavecast.models import MODELS
from wavecast.prediction.born import BornSurrogate, InaccurateWarning
from wavecast.prediction.familiarity import OutsideTrainingWarning
from wavecast.prediction.fields import FieldSurrogate
from wavecast.prediction.surrogate import Surrogate
from wavecast.prediction.surveys import HyperneuralSurrogate, SurveySurrogate
from wavecast.training.field_task import FieldTask
from wavecast.training.runs import load_run
from wavecast.training.tasks import SurveyTask

__all__ = ["BornSurrogate", "InaccurateWarning", "OutsideTrainingWarning", "Surrogate", "load"]

# The models that answer for more sources than they were trained on.
SURROGATES: dict[str, type[Surrogate]] = {
    "born": BornSurrogate,
    "hyperneural": HyperneuralSurrogate,
}
SHIPPED = {"born": Path(__file__).parent / "weights" / "born.safetensors"}


def load(
    run: str | os.PathLike[str], *, device: str | None = None, allow: str | Collection[str] = ()
) -> Any:
    """A trained model, on CUDA when present, else the CPU: a `Surrogate` or a `FieldSurrogate`.

    Args:
        run: A run's folder, or "born" for the weights that come with wavecast. A folder of that
            name is reached as "./born", or as a `Path`.
        allow: The import path, such as "my_net:Net", of a network of your own that the run may
            name. Its code is imported and called.
    """
    if isinstance(run, str) and run in SHIPPED:
        if Path(run).exists():
            warnings.warn(
                f"Loading the {run} that comes with wavecast, not {Path(run).resolve()}. "
                f'For that one, give "./{run}".',
                stacklevel=2,
            )
        run = SHIPPED[run]
    elif isinstance(run, str) and run.lower() in MODELS and not Path(run).exists():
        raise ValueError(
            f"There is no folder {run}. Give that of a finished run, such as "
            f'results/quick/runs/15hz/{run.lower()}/seed_1. Only "born" comes with weights.'
        )
    trained = load_run(run, device, allow=allow)
    if isinstance(trained.task, FieldTask):
        return FieldSurrogate(trained)
    usual = SurveySurrogate if isinstance(trained.task, SurveyTask) else Surrogate
    return SURROGATES.get(trained.record["model"], usual)(trained)


def ignore_doubts() -> None:
    """Silence the warnings of `predict`, for a caller that measures the true error itself."""
    for category in (InaccurateWarning, OutsideTrainingWarning):
        warnings.simplefilter("ignore", category)
