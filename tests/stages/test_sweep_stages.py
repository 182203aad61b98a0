"""A sweep's jobs, one after another, as the rules call them."""

import numpy as np
import pandas as pd
import pytest

import wavecast
from wavecast.datasets.labelled import open_dataset
from wavecast.datasets.pairs import random_split
from wavecast.datasets.reading import Store
from wavecast.planning.checks import checked_config
from wavecast.planning.plan import for_shard
from wavecast.planning.sweeps import SweepPlan
from wavecast.report.csv_files import read_csv
from wavecast.report.errors import mean_errors
from wavecast.stages import pool, selection, solutions, trial

PRESET = """
run_sweeps: [mine]
sweeps: {mine: {datasets: [moving], models: [bfno, hopeless], depths: [2]}}
field_datasets:
  moving:
    equation: advection_1d
    settings: {cells: 256, points: 32, scheme: exact}
    times: [0, 0.3125, 0.625]
    samples: {train: 12, validation: 3, test: 5}
models:
  bfno: {width: 6, hidden: 8}
  hopeless: {model: fno_plain, width: 4, hidden: 4, learning_rates: [1e30]}
protocol: {seeds: [7], learning_rates: [1e-7, 1e-2, 1e30], training: {epochs: 5, batch_size: 6}}
compute: {shard_size: 8}
"""
OUTPUTS = {"rates": "rates.csv", "errors": "errors.csv", "rollouts": "r.csv", "examples": "e.npz"}


def make_pool(data, folder):
    shards = [folder / f"{name}.zarr" for name in data.shards]
    for shard in shards:
        solutions.run(for_shard(data.shard(), shard.stem), shard=shard, device="cpu")
    pool.run(data.pool(), shards=shards, pool=folder / "pool.zarr")
    return folder / "pool.zarr"


@pytest.fixture(scope="module")
def study(tmp_path_factory, raw_config):
    folder, plan = tmp_path_factory.mktemp("sweep"), SweepPlan(checked_config(raw_config(PRESET)))
    common = {"pool": make_pool(plan.data("moving"), folder), "device": "cpu"}
    weights = [folder / each.model / each.rate / "model.safetensors" for each in plan.all_trials()]
    for each, file in zip(plan.all_trials(), weights, strict=True):
        trial.run(plan.trial(*each), weights=file, history=None, **common)
    outputs = {name: folder / file for name, file in OUTPUTS.items()}
    selection.run(plan.selection("moving", 7), weights=weights, **outputs, **common)
    return folder


def test_the_pool_holds_the_equations_frames(study):
    data = open_dataset(study / "pool.zarr")
    assert data["field"].dims == ("sample", "frame", "x") and list(data["t"]) == [0, 0.3125, 0.625]
    field = data["field"].values
    # At speed 0.4, a frame moves an eighth of the way round.
    np.testing.assert_allclose(field[:, 1:], np.roll(field[:, :-1], 4, axis=2), atol=1e-5)
    assert len(np.unique(field[:, 0], axis=0)) == 20


def test_an_equation_without_time_maps_its_first_variable_to_its_second(raw_config, tmp_path):
    small = "{settings: {cells: 16, points: 16}, samples: {train: 1, validation: 1, test: 1}}"
    preset = f"{{run_sweeps: [bregman_table_3], field_datasets: {{darcy_2d: {small}}}}}"
    store = Store(
        make_pool(SweepPlan(checked_config(raw_config(preset))).data("darcy_2d"), tmp_path)
    )
    assert store.coordinates["frame"].attrs["labels"] == ["a", "u"]
    assert set(np.unique(store["field"][:][:, 0])) <= {np.float32(0.1), 1}


def test_validation_chooses_the_rate_and_only_that_trial_is_scored(study):
    rates = read_csv(study / "rates.csv").query("model == 'bfno'")
    assert list(rates["ended"]) == ["last epoch", "last epoch", "diverged"]
    assert list(rates["chosen"]) == [False, True, False]
    errors = mean_errors(read_csv(study / "errors.csv")).query("model == 'bfno'")
    assert set(errors["learning_rate"]) == {1e-2}
    errors = errors.set_index("test_set")
    assert errors["samples"].to_dict() == {"test": 10, "validation": 6}
    assert errors["rel_l2"]["validation"] == pytest.approx(rates["validation_loss"].min())


def test_the_choice_is_made_for_each_model_and_depth_apart():
    outcomes = pd.DataFrame(
        {"model": "bfno", "variant": list("aaabb"), "depth": [4, 4, 8, 4, 4]}
        | {"validation_loss": [0.3, 0.2, 0.9, None, 0.5]}
    )
    assert selection.best_trials(outcomes) == [1, 2, 4]


def test_a_model_that_always_diverges_gets_a_row_and_no_score(study):
    errors = mean_errors(read_csv(study / "errors.csv")).query("variant == 'hopeless'")
    assert list(errors["status"]) == ["diverged"] * 2
    assert not read_csv(study / "rates.csv").query("variant == 'hopeless'")["chosen"].any()
    assert list(errors["samples"]) == [0, 0] and errors["rel_l2"].isna().all()


def test_the_rollout_starts_from_the_test_trajectories(study):
    rows = random_split({"train": 12, "validation": 3, "test": 5}, 7)["test"]
    test = Store(study / "pool.zarr")["field"][:][rows]
    miss = wavecast.load(study / "bfno/0.01").predict(test[:, 0], steps=2) - test[:, 2]
    expected = np.mean(np.linalg.norm(miss, axis=1) / np.linalg.norm(test[:, 2], axis=1))
    rollouts = read_csv(study / "r.csv")
    assert list(rollouts["step"]) == [1, 2]
    assert rollouts["rel_l2"][1] == pytest.approx(expected, rel=1e-4)
