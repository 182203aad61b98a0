"""What to tell readers wherever a model that knows the equation meets models that do not."""

from collections.abc import Sequence

from wavecast.config import Config
from wavecast.models import model_named, sees_full_speed


def fairness_note(config: Config, dataset: str, models: Sequence[str]) -> str:
    """Which of these entries know the equation, and each one's input. Empty if all or none do."""
    informed = [name for name in models if model_named(config.architecture(name)).knows_equation]
    if len(informed) in (0, len(models)):
        return ""
    entry = config.datasets[dataset]
    fine, coarse = ("{} × {}".format(*grid) for grid in (entry.speed_grid, entry.wavefield_grid))
    full = [
        name
        for name in models
        if sees_full_speed(config.architecture(name), **config.models[name].settings)
    ]
    inputs = f"All get the speed on {coarse} nodes."
    if full and fine != coarse:
        inputs = f"The speed has {fine} nodes for {_listed(full)}, and {coarse} for the rest."
    verb = "knows" if len(informed) == 1 else "know"
    return f"{_listed(informed)} {verb} the equation; the other models do not. {inputs}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
