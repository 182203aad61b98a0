"""The settings of a training run."""

from dataclasses import dataclass
from math import inf

from wavecast.arguments import checked_whole
from wavecast.seeds import seed_sequence

PRECISIONS = ("auto", "float32", "bfloat16")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """AdamW with a step schedule. The defaults are those of Lara Benitez et al. (2024), §4.3."""

    epochs: int = 100
    batch_size: int = 50
    learning_rate: float = 1e-3
    weight_decay: float = 1e-5
    decay_every: int = 40  # epochs
    decay_factor: float = 0.5
    seed: int = 0
    precision: str = "auto"  # of the model's products in a training step
    max_training_samples: int | None = None  # use only the first so many
    max_validation_samples: int | None = None

    def __post_init__(self) -> None:
        for name, least in {"epochs": 0, "batch_size": 1, "decay_every": 1, "seed": 0}.items():
            object.__setattr__(self, name, checked_whole(getattr(self, name), name, least))
        for name in ("max_training_samples", "max_validation_samples"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, checked_whole(getattr(self, name), name))
        self._require("precision", self.precision in PRECISIONS, f"one of {', '.join(PRECISIONS)}")
        for name in ("learning_rate", "weight_decay", "decay_factor"):
            self._require(name, isinstance(getattr(self, name), int | float), "a number")
        self._require("learning_rate", 0 < self.learning_rate < inf, "finite and above 0")
        self._require("weight_decay", 0 <= self.weight_decay < inf, "finite and at least 0")
        self._require("decay_factor", 0 < self.decay_factor <= 1, "above 0 and at most 1")

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise ValueError(f"{name} is {getattr(self, name)!r}, but must be {wanted}.")

    def learning_rate_at(self, epoch: int) -> float:
        """Epochs count from 0."""
        return self.learning_rate * self.decay_factor ** (epoch // self.decay_every)

    def seed_for(self, *use: str | int) -> int:
        """A seed that depends on `seed` and on its use alone, such as ("step", 17)."""
        return int(seed_sequence(self.seed, "training", *use).generate_state(1)[0])
