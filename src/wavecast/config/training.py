"""The config's training recipe."""

from typing import Any, Literal

from wavecast.config import values as kind
from wavecast.config.section import Section


class Training(Section):
    """AdamW with a step schedule."""

    epochs: kind.Whole = 100
    """With 0, the model is scored as it was initialised."""
    batch_size: kind.Count = 50
    learning_rate: kind.Positive = 1e-3
    weight_decay: kind.NotNegative = 1e-5
    decay_every: kind.Count = 40
    """Epochs between cuts of the learning rate."""
    decay_factor: kind.Share = 0.5
    warmup_epochs: kind.Whole = 0
    """The rate rises in even steps over so many epochs."""
    cosine_epochs: kind.Count | None = None
    """After that it falls to zero along half a cosine, over so many."""
    summed_loss: bool = False
    """Descend a batch's summed loss, not its mean. That matters to `clip` and to Adam's epsilon."""
    clip: kind.Positive | None = None
    """Bounds each entry of the gradient, then its norm."""
    validate_every: kind.Count = 1
    """Epochs between validations. The last epoch is always validated."""
    patience: kind.Count | None = None
    """Stop so many epochs after the last improvement on validation, and keep those weights."""
    min_improvement: kind.NotNegative = 0.0
    """A smaller fall in the validation loss is no improvement."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Of the products in a training step. `auto` takes bfloat16 where the hardware has it."""
    max_training_samples: kind.Count | None = None
    """Use only the first so many; by default, all."""
    max_validation_samples: kind.Count | None = None
    reduction: Literal["mean", "point", "l2"] = "mean"
    """How the stored speed is reduced to the networks' grid."""

    def recipe(self) -> dict[str, Any]:
        """The keyword arguments of the trainer's `Recipe`."""
        return self.model_dump(exclude={"reduction"})

    def overridden(self, *others: "Training") -> "Training":
        """With the keys that the others give; the last one wins."""
        given = [other.model_dump(exclude_unset=True) for other in others]
        return self.model_copy(update={key: own[key] for own in given for key in own})
