"""Whether a medium is like those that a model was trained on."""

from collections.abc import Mapping
from typing import Any

from wavecast import media
from wavecast.fields import sample_speeds
from wavecast.fields.geology import sample_geology


class OutsideTrainingWarning(UserWarning):
    """A medium's speeds or roughness are unlike those of the model's training set."""


def training_spans(record: Mapping[str, Any]) -> media.Spans | None:
    """From a run's record; None if that tells nothing of its speeds."""
    law: Any = record.get("provenance")
    for key in ("data", "train", "solve", "speeds", "law"):
        law = law.get(key, {}) if isinstance(law, Mapping) else {}
    # A law gives more samples than a short run's record saw, and older runs have only the law.
    if "smoothness" in law:
        return media.spans(sample_speeds(media.SAMPLES, **law))
    if "kind" in law:
        return media.spans(sample_geology(media.SAMPLES, **law))
    return record.get("media")
