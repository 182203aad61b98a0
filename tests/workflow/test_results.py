import numpy as np
import pandas as pd
import pytest
import xarray as xr

import wavecast

PARTS = {"train": 6, "validation": 2, "test": 3, "family_2": 2}


def test_the_console_gives_the_size_first_and_then_progress(first_run):
    workflow, console = first_run
    size = "Study tiny, in all: 13 solves (0.00 GB on disk), 1 training (12 sample-steps)"
    assert console.index(size) < console.index("Building DAG")
    assert "time left" in console
    log = workflow.folder / "results/tiny/logs/train/15hz/fno/seed_1.log"
    assert "time left" in log.read_text()


def test_splits_are_disjoint(workflow):
    speeds = [xr.open_zarr(workflow.folder / f"data/tiny/15hz/{part}.zarr").speed for part in PARTS]
    assert [len(speed) for speed in speeds] == list(PARTS.values())
    assert len(np.unique(np.concatenate(speeds), axis=0)) == sum(PARTS.values())


@pytest.mark.parametrize("part", ["test", "family_2"])
def test_the_tabled_error_is_that_of_the_saved_model_on_the_saved_data(workflow, part):
    data = xr.open_zarr(workflow.folder / f"data/tiny/15hz/{part}.zarr")
    receivers = [(x, z) for z in data.receiver_z.values for x in data.receiver_x.values]
    model = wavecast.load(workflow.folder / "results/tiny/runs/15hz/fno/seed_1")
    predicted = model.predict(data.speed.values, spacing=1270 / 15, receivers=receivers)[:, 0]
    truth = data.pressure.values.reshape(predicted.shape) / (1.27 - 1.27j)
    error = np.linalg.norm(predicted - truth, axis=1) / np.linalg.norm(truth, axis=1)

    row = pd.read_csv(workflow.folder / "results/tiny/tables/errors.csv", index_col="test_set").loc[
        part
    ]
    assert (row.model, row.seed, row.status, row.samples) == ("fno", 1, "ok", PARTS[part])
    assert row.rel_l2 == pytest.approx(error.mean(), rel=1e-4)


def test_every_table_says_it_is_reduced_and_shows_no_value_of_another_problem(workflow):
    tables = {file.name: file.read_text() for file in workflow.folder.glob("results/tiny/tables/*")}
    stems = "ood", "table_2", "table_3", "table_5", "table_7", "error_against_time"
    formats = "csv", "md", "tex"
    assert set(tables) == {"errors.csv", *(f"{stem}.{end}" for stem in stems for end in formats)}
    assert [name for name, text in tables.items() if "Reduced run" not in text] == []
    assert pd.read_csv(workflow.folder / "results/tiny/tables/ood.csv").published.isna().all()


def test_the_model_is_timed_as_it_is_scored_and_the_solver_keeps_its_tolerances(workflow):
    results = workflow.folder / "results/tiny"
    timings = pd.read_csv(results / "timings/timings.csv")
    scored = pd.read_csv(results / "evaluations/15hz/seed_1/family_2.csv").rel_l2.mean()
    timed = timings.query("contender == 'model' and group == 'All families'").rel_l2.item()
    assert timed == pytest.approx(scored, rel=5e-3)
    solver = timings.query("contender == 'solver'")
    assert ((solver.rel_l2 > 0) & (solver.rel_l2 < solver.tolerance)).tolist() == [True] * 4

    fno = pd.read_csv(results / "tables/error_against_time.csv").iloc[0]
    history = pd.read_csv(results / "runs/15hz/fno/seed_1/history.csv")
    assert fno.training_seconds == pytest.approx(history.core_seconds.sum())
    assert fno.data_seconds == pytest.approx(
        8 * timings.query("contender == 'data'").seconds.item()
    )


def test_a_run_can_be_lengthened_without_starting_again(workflow):
    target = "results/tiny/evaluations/15hz/seed_1/test.csv"
    console = workflow.run(target, "--config", "training={epochs: 3}")
    assert "resuming after step 4" in console
    history = pd.read_csv(workflow.folder / "results/tiny/runs/15hz/fno/seed_1/history.csv")
    assert history.epoch.tolist() == [1, 2, 3]


def test_born_and_the_baseline_join_the_tables_with_a_warning(workflow):
    tables = workflow.folder / "results/tiny/tables"
    change = """
        experiments: {helmholtz_15hz: {models: [fno, born_untrained, mean_field]}}
        models: {born_untrained: {depth: 8, nodes: [16, 16]}}
    """
    names = ["error_against_time.md", "error_estimates.md", "errors.csv"]
    workflow.run(*(f"results/tiny/tables/{name}" for name in names), change=change)

    errors = pd.read_csv(tables / "errors.csv")
    assert errors.error_estimate.notna().tolist() == (errors.model == "born").tolist()
    assert errors.note.str.contains("born_untrained knows the equation").all()
    assert "born\\_untrained takes" in (tables / "error_against_time.md").read_text()
    assert pd.read_csv(tables / "error_estimates.csv").ratio_50.gt(0).tolist() == [True, True]
    costs = pd.read_csv(tables / "error_against_time.csv").query("group == 'All families'")
    costs = costs.dropna(subset="model").set_index("model")
    assert costs.samples_used.to_dict() == {"fno": 8, "born": 0, "mean_field": 6}
    timed = pd.read_csv(tables / "../timings/timings.csv").query("group == 'All families'")
    timed = timed.set_index("model").rel_l2[costs.index]
    np.testing.assert_allclose(timed, costs.rel_l2, rtol=0.01, atol=1e-3)


def test_a_second_experiment_has_tables_of_its_own_models(workflow):
    change = """
        run: [helmholtz_15hz, relu]
        experiments: {relu: {dataset: 15hz, models: [relu], seeds: [1], families: []}}
        models: {relu: {model: fno, activation: relu, width: 4, modes: 2, depth: 2}}
    """
    tables = ["results/tiny/tables/table_3.csv", "results/tiny/tables/relu/table_3.csv"]
    workflow.run(*tables, change=change)
    scores = pd.read_csv(workflow.folder / "results/tiny/evaluations/15hz/seed_1/test.csv")
    for table, depth in zip(tables, (1, 2), strict=True):
        own = scores[scores.depth == depth].rel_l2.mean()
        assert pd.read_csv(workflow.folder / table).rel_l2.tolist() == pytest.approx([own])


def test_an_ablation_is_scored_apart_and_remakes_none_of_the_main_tables(workflow):
    change = """
        run: [helmholtz_15hz, ablation_identity]
        experiments: {ablation_identity: {models: [fno-identity], seeds: [1]}}
        models: {fno-identity: {width: 4, modes: 2, depth: 2}}
    """
    targets = ["table_3.csv", "ablation_identity/table_4.csv", "errors.csv"]
    console = workflow.run(*(f"results/tiny/tables/{name}" for name in targets), change=change)
    assert "output: results/tiny/tables/table_3.csv" not in console
    results = workflow.folder / "results/tiny"
    scores = pd.read_csv(results / "evaluations/15hz/seed_1/ablation_identity/test.csv")
    row = pd.read_csv(results / "tables/ablation_identity/table_4.csv").iloc[0]
    assert (row.label, row.rel_l2) == ("FNO (identity)", pytest.approx(scores.rel_l2.mean()))
    tidy = pd.read_csv(results / "tables/errors.csv").query("variant == 'fno-identity'")
    assert tidy.test_set.tolist() == ["test"]


def test_a_real_part_is_scored_timed_and_drawn_as_one(workflow):
    change = "datasets: {15hz: {real_part: true, amplitude: [2, 0]}}"
    targets = ["timings/timings.csv", "figures/wavefields_test.png", "tables/table_7.csv"]
    workflow.run(*(f"results/tiny/{name}" for name in targets), change=change)
    results = workflow.folder / "results/tiny"
    with np.load(results / "evaluations/15hz/seed_1/family_2.npz") as arrays:
        truth, predicted = arrays["pressure"].real, arrays["prediction/fno"]
    error = np.mean(
        np.linalg.norm(predicted - truth, axis=(2, 3)) / np.linalg.norm(truth, axis=(2, 3))
    )
    row = pd.read_csv(results / "tables/table_7.csv").iloc[0]
    assert row.rel_l2 == pytest.approx(error, rel=1e-4)
    assert "real part alone" in row.note
    timed = pd.read_csv(results / "timings/timings.csv").query("group == 'All families'")
    assert timed.query("contender == 'model'").rel_l2.item() == pytest.approx(error, rel=5e-3)
