"""Score several runs on one split or family."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.datasets.reading import Store
from wavecast.evaluation import evaluate
from wavecast.files import atomic_path
from wavecast.stages.weights import require_current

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
    store = Store(dataset, settings["data"])
    require_current(weights, settings["trained_with"])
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
