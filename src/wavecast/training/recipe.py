"""The settings of a training run."""

from dataclasses import dataclass
from math import cos, inf, pi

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
    warmup_epochs: int = 0  # over which the rate rises in even steps
    cosine_epochs: int | None = None  # over which it then falls to zero
    summed_loss: bool = False  # descend a batch's sum, not its mean
    clip: float | None = None  # each entry of the gradient, then its norm
    validate_every: int = 1  # epochs; the last is always validated
    patience: int | None = None  # epochs without improvement; the best weights are then kept
    min_improvement: float = 0.0  # in the validation loss
    seed: int = 0
    precision: str = "auto"  # of the model's products in a training step
    max_training_samples: int | None = None  # use only the first so many
    max_validation_samples: int | None = None

    def __post_init__(self) -> None:
        counts = {"batch_size": 1, "decay_every": 1, "validate_every": 1}
        for name, least in ({"epochs": 0, "warmup_epochs": 0, "seed": 0} | counts).items():
            object.__setattr__(self, name, checked_whole(getattr(self, name), name, least))
        for name in ("max_training_samples", "max_validation_samples", "patience", "cosine_epochs"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, checked_whole(getattr(self, name), name))
        self._require("precision", self.precision in PRECISIONS, f"one of {', '.join(PRECISIONS)}")
        for name in ("learning_rate", "weight_decay", "decay_factor", "min_improvement"):
            self._require(name, isinstance(getattr(self, name), int | float), "a number")
        self._require("learning_rate", 0 < self.learning_rate < inf, "finite and above 0")
        self._require("weight_decay", 0 <= self.weight_decay < inf, "finite and at least 0")
        self._require("decay_factor", 0 < self.decay_factor <= 1, "above 0 and at most 1")
        self._require("min_improvement", 0 <= self.min_improvement < inf, "finite and at least 0")
        self._require("summed_loss", isinstance(self.summed_loss, bool), "true or false")
        if self.clip is not None:
            is_positive = isinstance(self.clip, int | float) and 0 < self.clip < inf
            self._require("clip", is_positive, "finite and above 0")
        if self.cosine_epochs and self.epochs > (end := self.warmup_epochs + self.cosine_epochs):
            self._require("epochs", False, f"at most {end}, where the cosine reaches zero")

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise ValueError(f"{name} is {getattr(self, name)!r}, but must be {wanted}.")

    def learning_rate_at(self, epoch: int) -> float:
        """Epochs count from 0."""
        rate = self.learning_rate * self.decay_factor ** (epoch // self.decay_every)
        if epoch < self.warmup_epochs:
            return rate * (epoch + 1) / (self.warmup_epochs + 1)
        if self.cosine_epochs:
            return rate * (1 + cos(pi * (epoch - self.warmup_epochs) / self.cosine_epochs)) / 2
        return rate

    def seed_for(self, *use: str | int) -> int:
        """A seed that depends on `seed` and on its use alone, such as ("step", 17)."""
        return int(seed_sequence(self.seed, "training", *use).generate_state(1)[0])
