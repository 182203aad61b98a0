import numpy as np
import yaml

from wavecast.datasets.labelled import open_dataset

NAME = """it's "my" {model} $HOME; é.csv"""


def test_a_file_becomes_a_test_set_and_an_edit_remakes_it(tmp_path, new_workflow):
    speed = np.random.default_rng(0).integers(2000, 3000, (20, 40))
    np.savetxt(tmp_path / NAME, speed, "%d", ",")
    families = {"mine": {"file": NAME, "spacing": 1270 / 15}}
    experiments = {"helmholtz_15hz": {"families": ["mine", "salt_bodies"]}}
    change = yaml.safe_dump({"families": families, "experiments": experiments})

    target = "data/tiny/15hz/mine.zarr"
    new_workflow.run(target, change=change)
    stored = open_dataset(tmp_path / target)
    assert stored.sizes["sample"] == 2
    for index in range(2):
        sample = stored.isel(sample=index)
        row, column = (round(float(sample[f"window_{axis}"]) * 15 / 1270) for axis in "zx")
        np.testing.assert_allclose(sample.speed, speed[row : row + 16, column : column + 16])

    np.savetxt(tmp_path / NAME, speed + 1, "%d", ",")
    pending = new_workflow.pending(change, target, "data/tiny/15hz/salt_bodies.zarr")
    assert {"windows", "geology"} <= pending.keys()
