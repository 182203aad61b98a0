"""Choose each model's learning rate on one split's validation data, and score only the chosen."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wavecast.datasets.pairs import Trajectories, split_pool
from wavecast.datasets.reading import Store
from wavecast.evaluation import evaluate, rollout_errors
from wavecast.files import atomic_path
from wavecast.stages.weights import current_record

EXAMPLES = 4
SETUP = ["model", "variant", "depth"]
ROLLOUT_COLUMNS = ["dataset", *SETUP, "learning_rate", "seed", "step", "rel_l2"]


def run(
    settings: dict[str, Any],
    *,
    pool: Path,
    weights: list[Path],
    rates: Path,
    errors: Path,
    rollouts: Path,
    examples: Path,
    device: str,
) -> None:
    store, trials = Store(pool, settings["data"]), settings["trials"]
    splits = split_pool(store["field"], settings["sizes"], settings["seed"])
    outcomes = pd.DataFrame(
        trial["columns"] | current_record(file, trial["trained_with"], "trial")["outcome"]
        for trial, file in zip(trials, weights, strict=True)
    ).astype({"validation_loss": float})
    best = best_trials(outcomes)
    outcomes["chosen"] = outcomes.index.isin(best) & outcomes["validation_loss"].notna()
    scored, rolled, arrays = [], [], _test_examples(store, splits["test"])
    for index in best:
        columns, file = trials[index]["columns"], weights[index]
        name = f"{columns['variant'] or columns['model']}/{columns['depth']}"
        has_weights = outcomes["chosen"][index]
        for split in trials[index]["splits"]:
            labels = columns | {"status": "ok" if has_weights else "diverged", "test_set": split}
            table = pd.DataFrame({"sample": [np.nan], "rel_l2": [np.nan]})
            if has_weights:
                table, shown = evaluate(file, splits[split].pairs(), keep=EXAMPLES, device=device)
                arrays |= {f"prediction/{name}": shown} if split == "test" else {}
            scored.append(pd.DataFrame(labels, table.index).join(table))
        if has_weights and splits["test"].shape[1] > 2:
            means = rollout_errors(file, splits["test"], device=device).mean(0)
            rolled += [columns | {"step": step, "rel_l2": e} for step, e in enumerate(means, 1)]
        rate = f"takes the learning rate {columns['learning_rate']:g}"
        print(f"{errors}: {name} {rate if has_weights else 'diverged at every rate'}")
    tables = {rates: outcomes, errors: pd.concat(scored)}
    for path, table in (tables | {rollouts: pd.DataFrame(rolled, columns=ROLLOUT_COLUMNS)}).items():
        with atomic_path(path) as temporary:
            table.to_csv(temporary, index=False)
    with atomic_path(examples) as temporary:
        np.savez(temporary, **arrays)


def best_trials(outcomes: pd.DataFrame) -> list[int]:
    """Of each set-up's rows, the first with the least validation loss."""
    losses = outcomes["validation_loss"].fillna(np.inf)
    return sorted(losses.groupby([outcomes[column] for column in SETUP]).idxmin())


def _test_examples(store: Store, test: Trajectories) -> dict[str, Any]:
    frames, *axes = store["field"].variable.dimensions
    return {
        **{name: array[:EXAMPLES] for name, array in test.pairs().items()},
        **{axis: store.coordinates[axis].values for axis in axes},
        "frames": np.array(store.coordinates[frames].attrs["labels"]),
    }
