"""Everything that a run needs to continue as if it had never stopped."""

import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor, nn

from wavecast.models import MODELS
from wavecast.training.optimiser import AdamW
from wavecast.training.recipe import Recipe
from wavecast.training.storage import load_tensors, save_tensors


@dataclass
class Position:
    """How far a run has come. Random numbers follow from the step, so none are stored."""

    step: int = 0
    loss_sum: float = 0.0  # over the samples of the unfinished epoch
    seconds: float = 0.0  # spent on the unfinished epoch
    core_seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    precision: str = "float32"  # bfloat16 if any step took it

    @property
    def within_epoch(self) -> bool:
        return self.seconds > 0


class State(NamedTuple):
    groups: dict[str, dict[str, Tensor]]  # the model's tensors, and the optimiser's by weight
    position: Position


@dataclass
class Checkpoint:
    path: Path
    record: dict[str, Any]  # identifies the run; another run's file is never resumed
    model: nn.Module
    optimiser: AdamW
    # The weights after the last whole epoch, with which a stopped run can be finished early.
    whole_epoch: dict[str, Tensor] = field(default_factory=dict)
    # Those that were best on validation, if the run stops early.
    best: dict[str, Tensor] = field(default_factory=dict)

    def copy(self, position: Position, is_best: bool = False) -> State:
        """The run as it stands, out of the reach of further steps."""
        live = [("model", self.model.state_dict()), *self.optimiser.state.items()]
        groups = {
            str(group): {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
            for group, tensors in live
        }
        if position.within_epoch:
            groups["whole_epoch"] = self.whole_epoch
        else:
            self.whole_epoch = groups["model"]
        if is_best:
            self.best = groups["model"]
        return State(groups | {"best": self.best}, deepcopy(position))

    def save(self, state: State) -> None:
        # The best weights may be the latest too, and a file may not hold one tensor twice.
        tensors = {
            f"{group}/{name}": tensor.clone() if group == "best" else tensor
            for group, members in state.groups.items()
            for name, tensor in members.items()
        }
        save_tensors(self.path, tensors, {"run": self.record, "position": asdict(state.position)})

    def restore(self, epochs: int, say: Callable[[str], None]) -> Position | None:
        """Load the model and the optimiser, if the file leads to this run of so many epochs."""
        if not self.path.exists():
            return None
        tensors, saved = load_tensors(self.path, "Delete it to train from the start.")
        if identity(saved["run"]) != identity(self.record):
            say(f"starting afresh: {self.path} was made with other settings, data or code")
            return None
        position = Position(**saved["position"])
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        weights, done = groups.pop("model"), len(position.history)
        self.whole_epoch = groups.pop("whole_epoch", {}) if position.within_epoch else weights
        if done > epochs or (done == epochs and not self.whole_epoch):
            aside = self.path.replace(self.path.with_stem(f"{self.path.stem}_after_{done}_epochs"))
            say(f"starting afresh: the checkpoint is past epoch {epochs}, and is kept as {aside}")
            return None
        self.model.load_state_dict(weights if done < epochs else self.whole_epoch)
        self.best = groups.pop("best", {})
        self.optimiser.load_state({int(index): values for index, values in groups.items()})
        say(f"resuming after step {position.step:,}, from {self.path}")
        return position


def identity(record: Mapping[str, Any]) -> Any:
    """What decides a run's steps, from the record of its checkpoint or of its trained weights."""
    # A setting that an older record lacks was at its default. No step depends on `epochs`.
    recipe = asdict(Recipe()) | record.get("recipe", {}) | {"epochs": None}
    defaults = MODELS[record["model"]].defaults if record.get("model") in MODELS else {}
    settings = {**defaults, **record.get("settings", {})}
    kept = {
        key: record[key] for key in record.keys() - {"provenance", "precision", "outcome", "media"}
    }
    return json.loads(json.dumps(kept | {"recipe": recipe, "settings": settings}))
