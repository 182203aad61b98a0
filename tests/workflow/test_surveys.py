"""A small survey through the real workflow."""

import pandas as pd
import pytest
from matplotlib.image import imread

import wavecast
from wavecast.analysis.off_grid import mean_error, sources_between
from wavecast.datasets.labelled import open_dataset

SURVEY = """
run: [survey]
experiments:
  survey: {models: [hyperneural, mean_field]}
datasets:
  survey:
    samples: {train: 4, validation: 2, test: 3}
    speed_grid: [12, 16]
    wavefield_grid: [8, 8]
    frequency: 3
    sources: {x: [100, 1100], z: 40, count: 6}
    receivers: {x: [0, 1270], z: 120, count: 12}
models:
  hyperneural: {width: 4, modes: 2, depth: 1}
"""


def test_the_table_holds_what_predict_and_solve_give(workflow):
    results = workflow.folder / "results/tiny"
    targets = ("results/tiny/tables/surveys.csv", "results/tiny/figures/surveys_test.png")
    workflow.run("--", *targets, change=SURVEY)
    assert imread(results / "figures/surveys_test.png").std() > 0.1

    data = open_dataset(workflow.folder / "data/tiny/survey/test.zarr")
    assert data["receiver_z"].values.tolist() == [120]
    model = wavecast.load(results / "runs/survey/hyperneural/seed_1")
    sources, speed = data[["source_x", "source_z"]].to_dataframe().values, data["speed"].values
    table = pd.read_csv(results / "tables/surveys.csv", index_col="model")
    for column, places in (("rel_l2", sources), ("rel_new_sources", sources_between(sources))):
        survey = {"spacing": (1270 / 15, 1270 / 11), "frequency": 3, "sources": places}
        truth = wavecast.solve(speed, **survey, receivers=model.task.receivers)
        expected = mean_error(model, speed, truth, **survey)
        assert table.loc["hyperneural", column] == pytest.approx(expected, rel=1e-3)
    assert table["rel_new_sources"].isna().to_dict() == {"hyperneural": False, "mean_field": True}
