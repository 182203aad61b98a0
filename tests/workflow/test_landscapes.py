"""Landscapes turned on after training."""

import pytest

from wavecast.analysis.landscape_file import read_landscape
from wavecast.datasets.reading import Store
from wavecast.evaluation import evaluate

ON = "{analyses: [landscapes], landscapes: {points: 5}}"


def test_landscapes_of_a_finished_study_leave_its_weights_alone(workflow):
    run = workflow.folder / "results/tiny/runs/15hz/fno/seed_1"
    assert not (run / "snapshots").exists()
    written = (run / "model.safetensors").stat().st_mtime_ns
    console = workflow.run("--", "results/tiny/figures/landscape_surfaces.pdf", change=ON)
    assert "a copy of the run is trained to epoch 2" in console
    assert (run / "model.safetensors").stat().st_mtime_ns == written

    landscape, record = read_landscape(run / "landscape.npz")
    errors, _ = evaluate(run, Store(workflow.folder / "data/tiny/15hz/train.zarr"), device="cpu")
    (x, y), losses = landscape.axes[0], landscape.losses[0]
    assert record["exact"] and len(landscape.path) == 3
    assert losses[y == 0, x == 0] == pytest.approx(errors.rel_l2.mean(), rel=1e-5)

    finer = workflow.pending(ON.replace("5", "7"))
    assert {"landscape", "landscape_figures"} <= finer.keys() and "train" not in finer
    commands = workflow.run("--dry-run", "--printshellcmds", "--forcerun", "train", change=ON)
    assert '"snapshots": true' in commands
