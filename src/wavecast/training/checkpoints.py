"""Everything that a run needs to continue as if it had never stopped."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from torch.optim import Optimizer

from wavecast.training.storage import load_tensors, save_tensors


@dataclass
class Position:
    """How far a run has come. Random numbers follow from the step, so none are stored."""

    step: int = 0
    loss_sum: float = 0.0  # over the samples of the unfinished epoch
    seconds: float = 0.0  # spent on the unfinished epoch
    history: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    record: dict[str, Any]  # identifies the run; another run's file is never resumed
    model: nn.Module
    optimiser: Optimizer

    def save(self, position: Position) -> None:
        tensors = {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
        save_tensors(self.path, tensors, {"run": self.record, "position": asdict(position)})

    def restore(self) -> Position | None:
        """Load the model and the optimiser, if the file exists and belongs to this run."""
        if not self.path.exists():
            return None
        tensors, saved = load_tensors(self.path, "Delete it to train from the start.")
        if saved["run"] != json.loads(json.dumps(self.record)):
            return None
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        self.model.load_state_dict(groups.pop("model"))
        state = {int(index): values for index, values in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        return Position(**saved["position"])
