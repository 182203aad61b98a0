"""What config files say that no longer shows once Snakemake has merged them."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from wavecast.config.datasets import Dataset
from wavecast.config.messages import ConfigError
from wavecast.config.schema import Config, Experiment
from wavecast.config.section import Section

# What a preset runs unless it says otherwise, however much the default config comes to hold.
PRESET_DEFAULTS = {
    "run": ["helmholtz_15hz"],
    "run_sweeps": [],
    "analyses": [],
}
# The sections whose entries a preset may give in full, and the one entry that always merges.
REPLACEABLE: dict[str, tuple[type[Section], str]] = {
    "datasets": (Dataset, "15hz"),
    "experiments": (Experiment, "helmholtz_15hz"),
}


def with_preset_defaults(preset: Mapping[str, Any], merged: Mapping[str, Any]) -> dict[str, Any]:
    """The merged config, less what a preset must not inherit unasked.

    That is the size of the whole study, and optional keys such as `real_part` for a data set or
    experiment that it defines in full, under a name that the default config happens to use too.
    """
    defaults: dict[str, Any] = PRESET_DEFAULTS | ({"run": []} if preset.get("run_sweeps") else {})
    config = {**merged, **{key: preset.get(key, value) for key, value in defaults.items()}}
    for section, (kind, main) in REPLACEABLE.items():
        if isinstance(given := preset.get(section), dict):
            own = {k: entry for k, entry in given.items() if k != main and _is_whole(kind, entry)}
            config[section] = merged[section] | own
    return config


def check_preset(preset: Mapping[str, Any], config: Config) -> None:
    """`preset` is all that the command line gave, over the default config."""
    faults = []
    if "study" not in preset:
        faults.append(
            f"study is not in the preset, whose results would overwrite those of {config.study}. "
            f"Add a line such as `study: mine`, or `study: {config.study}` if you mean that."
        )
    if "training" in preset and not config.run:
        faults.append("training has no effect on sweeps. Use protocol.training.")
    for key, section in (("run", "experiments"), ("run_sweeps", "sweeps")):
        if key not in preset:
            faults += [
                f"{section}.{name} would not run. Add a line such as `{key}: [{name}]`."
                for name in preset.get(section, ())
                if name not in getattr(config, key)
            ]
    if faults:
        raise ConfigError(faults)


def with_capped_epochs(preset: Mapping[str, Any], config: Config) -> Config:
    """A preset that shortens `training` also shortens the default config's own recipes."""
    models = dict(config.models)
    for name, entry in config.models.items():
        if "epochs" in _overruled(preset, config, name):
            epochs = min(entry.training.epochs, config.training.epochs)
            training = entry.training.model_copy(update={"epochs": epochs})
            models[name] = entry.model_copy(update={"training": training})
    return config.model_copy(update={"models": models})


def overruled_notices(preset: Mapping[str, Any], config: Config) -> Iterator[str]:
    """A line for each model that trains, but not as the preset's `training` or `protocol` says."""
    yield from _overruled_protocol(preset, config)
    for name in config.trained_models():
        own = config.training_of(name)
        kept = [
            f"{key}: {getattr(own, key)}"
            for key in _overruled(preset, config, name)
            if getattr(own, key) != getattr(config.training, key)
        ]
        if kept and own.epochs:
            yield f"{name} keeps its own {', '.join(kept)}. Change that in models.{name}.training."


def _overruled_protocol(preset: Mapping[str, Any], config: Config) -> Iterator[str]:
    wanted = preset.get("protocol", {})
    used = [("field_datasets", name) for name in config.swept_datasets()]
    used += [("models", name) for name in config.swept_models()]
    for section, name in used:
        entry, given = getattr(config, section)[name], preset.get(section, {}).get(name) or {}
        own = entry.training.model_dump(exclude_unset=True)
        kept = [
            f"training.{key}: {own[key]}"
            for key in wanted.get("training", {})
            if key in own.keys() - given.get("training", {}).keys()
            and own[key] != getattr(config.protocol.training, key)
        ]
        rates = getattr(entry, "learning_rates", None)
        if rates and "learning_rates" in wanted.keys() - given.keys():
            kept.append(f"learning_rates: {rates}")
        if kept:
            yield f"{name} keeps its own {', '.join(kept)}. Change that in {section}.{name}."


def _overruled(preset: Mapping[str, Any], config: Config, model: str) -> list[str]:
    """The keys of the preset's `training` that the default config gives this model otherwise."""
    given = (preset.get("models", {}).get(model) or {}).get("training", {})
    own = config.models[model].training.model_fields_set
    return [key for key in preset.get("training", {}) if key in own and key not in given]


def _is_whole(kind: type[Section], entry: Any) -> bool:
    try:
        kind.model_validate(entry)
    except ValidationError:
        return False
    return True
