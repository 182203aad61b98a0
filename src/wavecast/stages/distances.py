"""Measure how far each test set's law lies from the training law."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from wavecast.analysis.bounds.norms import as_vectors
from wavecast.analysis.bounds.records import write_record
from wavecast.analysis.bounds.wasserstein import (
    Array,
    distance_from_below,
    matching,
    weak_deviation,
)
from wavecast.datasets.reading import Store
from wavecast.stages.task import task_of
from wavecast.training.examples import read_all

# Disjoint batches of training samples that each test set is matched with. Their pairs give floors.
BATCHES = 6


def run(settings: dict[str, Any], *, training: Path, tests: list[Path], record: Path) -> None:
    speeds, pressures = _fields(training, settings["data"], settings, BATCHES * settings["samples"])
    vectors = as_vectors(speeds)
    pairs = np.hstack([vectors, pressures])
    test_sets = []
    for path, part in zip(tests, settings["parts"], strict=True):
        own, answers = _fields(path, part["data"], settings, settings["samples"])
        alone = matching(vectors, as_vectors(own))
        joint = matching(pairs, np.hstack([as_vectors(own), answers]))
        least = distance_from_below(speeds, own, settings["delta"])
        print(f"{path}: W1 is at least {least:.3f}; matched, {alone.estimate:.3f}")
        test_sets.append(
            {
                "test_set": part["name"],
                "samples": alone.samples,
                "w1_lower": least,
                "w1_matched": alone.estimate,
                "floor": alone.floor,
                "floor_deviation": alone.floor_deviation,
                "joint_matched": joint.estimate,
                "joint_floor": joint.floor,
                "pressure_norms": np.linalg.norm(answers, axis=1).tolist(),
            }
        )
    law = {
        "weak_deviation": weak_deviation(vectors),
        "c_a": float(np.linalg.norm(vectors, axis=1).max()),
        "r_u": float(np.linalg.norm(pressures, axis=1).max()),
    }
    write_record(record, law=law, test_sets=test_sets)


def _fields(
    path: Path, made_with: dict[str, Any], settings: dict[str, Any], most: int
) -> tuple[Array, Array]:
    """The first speeds as the networks get them, and their pressures as rows."""
    store = Store(path, made_with)
    examples = read_all(task_of(store, settings), store, ["speed"], torch.device("cpu"), most)
    return examples.inputs["speed"].numpy(), as_vectors(examples.targets.numpy())
