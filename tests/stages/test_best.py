import numpy as np
import pandas as pd
import pytest

from wavecast.stages import best

RUN = {"dataset": "15hz", "model": "born", "depth": 4, "learning_rate": 0.1, "status": "ok"}


def choose(folder, errors):
    """Seeds 3, 5 and 8 have these errors, and a variant is better than all of them."""
    seeds = [3, 5, 8]
    samples, weights = ([folder / f"{seed}.{end}" for seed in seeds] for end in ("csv", "bin"))
    for seed, error, table, file in zip(seeds, errors, samples, weights, strict=True):
        rows = {"variant": ["", "other"], "rel_l2": [error, 1e-3 * seed], "sample": 0}
        pd.DataFrame(RUN | rows | {"seed": seed, "test_set": "validation"}).to_csv(
            table, index=False
        )
        file.write_text(f"seed {seed}")
    outputs = {"best": folder / "best", "seeds": folder / "seeds.csv"}
    best.run({"model": "born", "seeds": seeds}, samples=samples, weights=weights, **outputs)
    return outputs["best"].read_text(), pd.read_csv(outputs["seeds"]).chosen.tolist()


def test_the_least_finite_error_wins(tmp_path):
    assert choose(tmp_path, [np.nan, 0.1, 0.2]) == ("seed 5", [False, True, False])


def test_no_failed_seed_is_chosen(tmp_path):
    with pytest.raises(ValueError, match="No seed of born"):
        choose(tmp_path, [np.nan, np.inf, np.nan])
