import itertools

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sample_errors():
    """Per-sample errors whose mean is (model's place + 1) / 10 + set's place + seed / 100."""

    def make(models=("fno",), test_sets=("test",), seeds=(0,), **columns):
        run = {"dataset": "15hz", "variant": "", "depth": 4, "learning_rate": 1e-3, "status": "ok"}
        frames = [
            pd.DataFrame(
                run
                | {"model": model, "seed": seed, "test_set": test_set, "sample": range(3)}
                | {"rel_l2": (i + 1) / 10 + j + seed / 100 + np.array([-0.02, -0.01, 0.03])}
                | columns
            )
            for (i, model), (j, test_set), seed in itertools.product(
                enumerate(models), enumerate(test_sets), seeds
            )
        ]
        return pd.concat(frames, ignore_index=True)

    return make
