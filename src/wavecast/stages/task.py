"""The task that a stored data set poses."""

from typing import Any

from wavecast.datasets.reading import Store
from wavecast.training.tasks import Task, WavefieldTask


def task_of(store: Store, settings: dict[str, Any]) -> Task:
    """`settings` are those of a training job."""
    made_with = store.settings["solve"]
    survey = made_with["survey"]
    return WavefieldTask(
        extent=survey["extent"],
        frequency=survey["frequency"],
        sources=survey["sources"],
        amplitude=complex(*survey["amplitude"]),
        speed_shape=made_with["speeds"]["law"]["shape"],
        receiver_shape=survey["wavefield_grid"],
        reduction=settings["reduction"],
    )
