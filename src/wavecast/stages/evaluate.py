"""Score several runs on one split or family."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.datasets.reading import Store
from wavecast.evaluation import evaluate
from wavecast.files import atomic_path
from wavecast.training.runs import load_run

EXAMPLES = 4


def run(
    settings: dict[str, Any],
    *,
    dataset: Path,
    weights: list[Path],
    errors: Path,
    examples: Path,
    device: str,
) -> None:
    store = Store(dataset)
    store.require(settings["data"])
    for file, fingerprint in zip(weights, settings["fingerprints"], strict=True):
        if load_run(file, "cpu").record["fingerprint"] != fingerprint:
            raise ValueError(
                f"{file} is out of date: it was trained with other settings, data or code. "
                "Run the workflow again with --forcerun train."
            )
    tables = []
    arrays: dict[str, Any] = {name: array[:EXAMPLES] for name, array in store.items()}
    for file, columns in zip(weights, settings["runs"], strict=True):
        entry = columns["variant"] or columns["model"]
        table, arrays[f"prediction/{entry}"] = evaluate(file, store, keep=EXAMPLES, device=device)
        labels = columns | {"status": "ok", "test_set": settings["test_set"]}
        tables.append(pd.DataFrame(labels, table.index).join(table))
        print(f"{errors}: {entry} has mean rel_l2 {table['rel_l2'].mean(skipna=False):.4g}")
    with atomic_path(errors) as temporary:
        pd.concat(tables).to_csv(temporary, index=False)
    with atomic_path(examples) as temporary:
        np.savez(temporary, settings=json.dumps(settings), **arrays)
