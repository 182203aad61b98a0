import re
import shutil
from dataclasses import replace

import pytest
import xarray as xr

from wavecast.digests import PACKAGE

PAGE = {"predictions", "page"}
DESCRIPTIONS = {"architectures", "families", "dataset_picture"}
PANELS = {"wavefields", "imaginary_parts"}
FIGURES = {"violins", "curves", "costs", "dataset_picture", *PANELS}
FROM_EVALUATION = {"evaluate", "errors", "table", "violins", "costs", *PANELS, *PAGE}
FROM_TRAINING = {"train", "curves", "timing", *FROM_EVALUATION}
FROM_SOLVES = {"solve", "assemble", "dataset_picture", *FROM_TRAINING}
FROM_TIMING = {"timing", "costs", "page"}


@pytest.mark.parametrize(
    ("change", "rules"),
    [
        ("{}", set()),
        ("{compute: {train_threads: 2, device: cpu}, models: {fno: {activation: gelu}}}", set()),
        ("{models: {sfno: {width: 9}}, families: {family_9: {smoothness: 2}}}", set()),
        ("training: {learning_rate: 2e-3}", FROM_TRAINING),
        # Two values swapped. The note on the reduced run counts the epochs.
        ("training: {epochs: 3, batch_size: 2}", FROM_TRAINING | DESCRIPTIONS),
        ("datasets: {15hz: {frequency: 4}}", FROM_SOLVES),
        ("timing: {rounds: 2}", FROM_TIMING),
        ("speeds: {seed: 1}", {"speeds", *FROM_SOLVES}),
    ],
)
def test_a_setting_reruns_what_reads_it_and_what_follows(workflow, change, rules):
    assert set(workflow.pending(change)) == rules


def test_a_new_family_runs_alone(workflow):
    jobs = workflow.pending("""
        families: {salt: {lengths: [0.3, 0.3], smoothness: 2, speed_range: [1500, 4500]}}
        experiments: {helmholtz_15hz: {families: [family_2, salt]}}
    """)
    assert set(jobs) == {"speeds", "solve", "assemble", "timing", "families"} | (
        FROM_EVALUATION - {"imaginary_parts"}
    )
    others = {file for files in jobs.values() for file in files if "salt" not in file}
    summaries = ("tables/errors.csv", "tables/ood.csv", "figures/violins_ood.png")
    summaries += ("timings/timings.csv", "tables/error_against_time.csv")
    summaries += ("tables/table_12.csv", "evaluations/predictions.json", "report.html")
    assert others == {f"results/tiny/{file}" for file in summaries}


def test_a_data_set_at_another_frequency_shares_the_speeds(workflow):
    jobs = workflow.pending("""
        run: [helmholtz_15hz, low]
        experiments: {low: {dataset: 2hz, models: [fno], seeds: [1], families: [family_2]}}
        datasets:
          2hz: {family: training, extent: [1270, 1270], frequency: 2, sources: [[610, 10]],
                speed_grid: [16, 16], wavefield_grid: [8, 8],
                samples: {train: 6, validation: 2, test: 3, per_family: 2}}
    """)
    assert set(jobs) == FROM_SOLVES | DESCRIPTIONS
    assert all("/2hz/" in file for file in jobs["solve"] | jobs["train"])


@pytest.mark.parametrize(
    ("pattern", "rules"),
    [
        ("solvers/*.py", FROM_SOLVES),
        ("fields/matern.py", {"speeds", *FROM_SOLVES}),
        ("models/fourier.py", {"architectures", *FROM_TRAINING}),
        ("evaluation.py", FROM_EVALUATION),
        ("report/markup.py", {"table", "costs", "architectures", "families", *PAGE}),
        ("report/figures/*.py", FIGURES | PAGE),
        ("prediction/*.py", FROM_TIMING),
        ("models/born/*.py", FROM_TIMING),  # `load` imports it; fno is not trained again
        ("models/mean_field.py", set()),
    ],
)
def test_a_code_edit_reruns_what_runs_it_and_what_follows(workflow, tmp_path, pattern, rules):
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(PACKAGE, tmp_path / "src/wavecast", ignore=ignore)
    files = list(package.glob(pattern))
    assert files
    for file in files:
        file.write_text(file.read_text() + "\nEDITED = True\n")
    assert set(replace(workflow, source=package.parent).pending()) == rules


def test_growing_and_resharding_solve_only_new_samples(workflow):
    target = "data/tiny/15hz/train.zarr"
    before = xr.open_zarr(workflow.folder / target).load()

    def resize(count, shard_size):
        sizes = f"datasets: {{15hz: {{samples: {{train: {count}}}}}}}"
        console = workflow.run(target, change=f"{sizes}\ncompute: {{shard_size: {shard_size}}}")
        solved = sum(map(int, re.findall(r"solved (\d+)", console)))
        return xr.open_zarr(workflow.folder / target).load(), solved

    grown, solved = resize(9, 4)  # the old last shard was half full
    assert (grown.sizes["sample"], solved) == (9, 3)
    xr.testing.assert_equal(grown.isel(sample=slice(6)), before)
    shrunk, solved = resize(7, 7)
    assert solved == 0
    xr.testing.assert_equal(shrunk, grown.isel(sample=slice(7)))
