import subprocess
import sys

import numpy as np
import yaml

from wavecast.datasets.labelled import open_dataset

NAME = """it's "my" {model} $HOME; é.csv"""


def test_a_file_becomes_a_test_set_and_an_edit_remakes_it(tmp_path, repository, merged):
    speed = np.random.default_rng(0).integers(2000, 3000, (20, 40))
    np.savetxt(tmp_path / NAME, speed, "%d", ",")
    change = {
        "families": {"mine": {"file": NAME, "spacing": 1270 / 15}},
        "experiments": {"helmholtz_15hz": {"families": ["mine", "salt_bodies"]}},
    }
    tiny = yaml.safe_load((repository / "tests/workflow/tiny.yaml").read_text())
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(merged(tiny, change)))

    def snakemake(*arguments):
        options = ["-s", repository / "Snakefile", "--configfile", "mine.yaml", "--cores", "1"]
        command = [sys.executable, "-m", "snakemake", *options, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    target = "data/tiny/15hz/mine.zarr"
    snakemake(target)
    stored = open_dataset(tmp_path / target)
    assert stored.sizes["sample"] == 2
    for index in range(2):
        sample = stored.isel(sample=index)
        row, column = (round(float(sample[f"window_{axis}"]) * 15 / 1270) for axis in "zx")
        np.testing.assert_allclose(sample.speed, speed[row : row + 16, column : column + 16])

    np.savetxt(tmp_path / NAME, speed + 1, "%d", ",")
    pending = snakemake("--dry-run", target, "data/tiny/15hz/salt_bodies.zarr")
    assert "rule windows:" in pending and "rule geology:" in pending
