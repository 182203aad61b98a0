"""The task that a stored data set poses."""

from typing import Any

from wavecast.acquisition import receiver_positions
from wavecast.datasets.reading import Store
from wavecast.training.tasks import SurveyTask, Task, WavefieldTask


def task_of(store: Store, settings: dict[str, Any]) -> Task:
    """`settings` are those of a training job."""
    made_with = store.settings["solve"]
    survey = made_with["survey"]
    shared = {
        "extent": survey["extent"],
        "frequency": survey["frequency"],
        "sources": survey["sources"],
        "amplitude": complex(*survey["amplitude"]),
        "speed_shape": made_with["speeds"]["law"]["shape"],
        "receiver_shape": store["pressure"].shape[2:],
        "reduction": settings["reduction"],
        **settings["task"],
    }
    if "receivers" in survey:
        return SurveyTask(**shared, receivers=receiver_positions(survey).tolist())
    return WavefieldTask(**shared)
