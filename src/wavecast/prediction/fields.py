"""A trained model that maps one field to another."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from wavecast.arguments import checked_whole
from wavecast.training.runs import TrainedRun


class FieldSurrogate:
    def __init__(self, run: TrainedRun):
        self.model, self.task, self.record, self.device = run
        self.shape = tuple(self.record["task"]["shape"])

    def predict(self, field: ArrayLike | torch.Tensor, *, steps: int = 1) -> Any:
        """The next frame of ([batch,] *grid), or the one so many steps on.

        The grid is the one that the model was trained on. A tensor gives a differentiable tensor.
        """
        is_tensor = isinstance(field, torch.Tensor)
        given = field if isinstance(field, torch.Tensor) else torch.tensor(np.asarray(field))
        if self.shape not in (given.shape, given.shape[1:]) or not given.numel():
            raise ValueError(
                f"The field has shape {tuple(given.shape)}, but the model was trained on "
                f"{self.shape}. Give that, with or without a leading axis of samples."
            )
        if given.is_complex() or not given.isfinite().all():
            raise ValueError("The field must be real and finite.")
        state = given.to(self.device, torch.float32).reshape(-1, 1, *self.shape)
        for _ in range(checked_whole(steps, "steps")):
            state = self.model(state)
        answer = state.reshape(given.shape).to(given.device)
        return answer if is_tensor else answer.numpy()
