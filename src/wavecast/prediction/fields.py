"""A trained model that maps one field to another."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from wavecast.arguments import checked_whole
from wavecast.prediction.request import plain
from wavecast.training.runs import TrainedRun


class FieldSurrogate:
    def __init__(self, run: TrainedRun):
        self.model, self.task, self.record, self.device = run
        self.shape = tuple(self.record["task"]["shape"])

    def predict(self, field: ArrayLike | torch.Tensor, *, steps: int = 1) -> Any:
        """The next frame of ([batch,] *grid), or the one so many steps on.

        The grid is the one that the model was trained on. A tensor gives a differentiable tensor.
        """
        values = np.asarray(plain(field))
        if self.shape not in (values.shape, values.shape[1:]) or not values.size:
            raise ValueError(
                f"The field has shape {values.shape}, but the model was trained on "
                f"{self.shape}. Give that, with or without a leading axis of samples."
            )
        if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            raise ValueError("The field must be real and finite.")
        if np.ma.is_masked(field):
            raise ValueError("The field has masked values. Fill them first.")
        is_tensor = isinstance(field, torch.Tensor)
        given: Any = field if is_tensor else torch.from_numpy(values.astype(np.float32, order="C"))
        state = given.to(self.device, torch.float32).reshape(-1, 1, *self.shape)
        for _ in range(checked_whole(steps, "steps")):
            state = self.model(state)
        answer = state.reshape(given.shape).to(given.device)
        return answer if is_tensor else answer.numpy()
