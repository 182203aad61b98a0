"""What to tell readers where the data or the first weights are the user's own."""

from collections.abc import Sequence

from wavecast.config import Config
from wavecast.config.families import Regions


def regions_of(config: Config, dataset: str) -> Regions | None:
    """The data set's training family, if it is cut from files."""
    law = config.training_families[config.datasets[dataset].family]
    return law if isinstance(law, Regions) else None


def origins_note(config: Config, dataset: str, models: Sequence[str]) -> str:
    notes = []
    if law := regions_of(config, dataset):
        notes.append(
            f"Not the paper's data. {law.describe()}. Windows of one split may overlap, so their "
            "errors are not independent."
        )
    for name in models:
        if start := config.models[name].start_from:
            source = (
                "stored weights"
                if isinstance(start, str)
                else f"{start.entry}, trained on {start.dataset or dataset}"
            )
            notes.append(f"{name} starts from {source}; its curves and costs leave that out.")
    return " ".join(notes)
