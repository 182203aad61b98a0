"""Which experiments share evaluation jobs."""

from wavecast.config import Config
from wavecast.planning.plan import Plan


def scoring_folder(config: Config, experiment: str) -> str:
    return f"{experiment}/" if config.experiments[experiment].scored_apart else ""


def scoring_plans(config: Config) -> dict[str, Plan]:
    """By subfolder of a seed's evaluations, the plan of just the experiments scored there."""
    groups: dict[str, list[str]] = {"": []}
    for name in config.run:
        groups.setdefault(scoring_folder(config, name), []).append(name)
    return {folder: Plan(config.model_copy(update={"run": run})) for folder, run in groups.items()}


def validating_folder(plans: dict[str, Plan], dataset: str, model: str) -> str:
    """The first subfolder that scores a model on the validation split, else the shared one."""
    folders = (folder for folder, plan in plans.items() if plan.validated_seeds(dataset, model))
    return next(folders, "")
