"""The task of mapping one real field to another on the same grid, in one or two dimensions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from numpy.typing import NDArray
from torch import Tensor

from wavecast import metrics
from wavecast.arguments import checked_whole
from wavecast.models.registry import field_settings
from wavecast.training.inputs import require_shapes


@dataclass(frozen=True, kw_only=True)
class FieldTask:
    """Stored: `field` and `target`, each (sample, *shape). A model gets and gives one channel."""

    kind: ClassVar[str] = "field"
    variables: ClassVar[tuple[str, ...]] = ("field", "target")

    shape: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.shape) not in (1, 2):
            raise ValueError(f"shape is {self.shape}, but must have one or two sizes.")
        sizes = tuple(checked_whole(size, "each of shape", least=2) for size in self.shape)
        object.__setattr__(self, "shape", sizes)

    def examples(
        self, block: Mapping[str, NDArray[Any]], names: Collection[str] | None = None
    ) -> tuple[dict[str, Tensor], Tensor]:
        require_shapes(block, field=self.shape, target=self.shape)
        field, target = (torch.tensor(block[name]).float()[:, None] for name in self.variables)
        return {"field": field}, target

    def decode(self, output: Tensor) -> Tensor:
        return output[:, 0]

    def loss(self, output: Tensor, target: Tensor) -> Tensor:
        return metrics.relative_error(output, target)

    def errors(self, output: Tensor, target: Tensor) -> dict[str, Tensor]:
        return {
            "rel_l2": metrics.relative_error(output, target),
            "rel_max": metrics.relative_error(output, target, torch.inf),
            "brmse": metrics.boundary_error(self.decode(output), self.decode(target)),
        }

    def tally(self) -> metrics.ErrorSpectrum:
        return metrics.ErrorSpectrum()

    def model_settings(self, model: str) -> dict[str, Any]:
        return field_settings(model, self.shape)

    def description(self) -> dict[str, Any]:
        return {"kind": self.kind, "shape": self.shape}
