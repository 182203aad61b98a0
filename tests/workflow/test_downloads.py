import subprocess
import sys

import h5py
import numpy as np
import yaml

from wavecast.datasets.labelled import open_dataset

NAME = """it's "my" {flow} $HOME; é.hdf5"""
POOL = "data/mine/burgers_1d_nu1e-3/pool.zarr"


def test_a_download_becomes_a_pool_and_an_edit_remakes_it(tmp_path, repository):
    tensor = np.random.default_rng(0).standard_normal((6, 201, 32), np.float32)
    with h5py.File(tmp_path / NAME, "w") as file:
        file["tensor"] = tensor
    samples = {"train": 3, "validation": 1, "test": 1}
    entry = {"file": NAME, "settings": {"points": 32}, "samples": samples}
    preset = {
        "study": "mine",
        "run_sweeps": ["bregman_control"],
        "field_datasets": {"burgers_1d_nu1e-3": entry},
        "compute": {"shard_size": 3},
    }
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(preset))

    def snakemake(*arguments):
        options = ["-s", repository / "Snakefile", "--configfile", "mine.yaml", "--cores", "1"]
        command = [sys.executable, "-m", "snakemake", *options, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    snakemake(POOL)
    pool = open_dataset(tmp_path / POOL)
    np.testing.assert_array_equal(pool.field, tensor[:5, [0, 200]])
    assert pool.attrs["settings"]["shards"]["file"] == NAME

    (tmp_path / NAME).touch()
    # Beside it, an entry without a file is still solved.
    pending = snakemake("--dry-run", POOL, "data/mine/shards/fields/darcy_2d/000000-000002.zarr")
    assert "rule solutions:" in pending and "rule file_solutions:" not in pending

    with h5py.File(tmp_path / NAME, "r+") as file:
        file["tensor"][4, 200, 7] += 1
    pending = snakemake("--dry-run", POOL)
    assert pending.count("rule file_solutions:") == 2 and "rule solutions:" not in pending
