import h5py
import numpy as np
import yaml

from wavecast.datasets.labelled import open_dataset

NAME = """it's "my" {flow} $HOME; é.hdf5"""
POOL = "data/tiny/burgers_1d_nu1e-3/pool.zarr"


def test_a_download_becomes_a_pool_and_an_edit_remakes_it(tmp_path, new_workflow):
    tensor = np.random.default_rng(0).standard_normal((6, 201, 32), np.float32)
    with h5py.File(tmp_path / NAME, "w") as file:
        file["tensor"] = tensor
    samples = {"train": 3, "validation": 1, "test": 1}
    entry = {"file": NAME, "settings": {"points": 32}, "samples": samples}
    both = {"run": ["helmholtz_15hz"], "run_sweeps": ["bregman_control"]}
    change = yaml.safe_dump(both | {"field_datasets": {"burgers_1d_nu1e-3": entry}})

    new_workflow.run(POOL, change=change)
    pool = open_dataset(tmp_path / POOL)
    np.testing.assert_array_equal(pool.field, tensor[:5, [0, 200]])
    assert pool.attrs["settings"]["shards"]["file"] == NAME

    (tmp_path / NAME).touch()
    # Beside it, an entry without a file is still solved.
    solved = "data/tiny/shards/fields/darcy_2d/000000-000002.zarr"
    assert new_workflow.pending(change, POOL, solved) == {"solutions": {solved}}

    with h5py.File(tmp_path / NAME, "r+") as file:
        file["tensor"][4, 200, 7] += 1
    pending = new_workflow.pending(change, POOL)
    assert len(pending["file_solutions"]) == 2 and "solutions" not in pending
