import fcntl

import h5py
import numpy as np
import pytest
import xarray as xr
from scipy.io import savemat


def save_npz(path, arrays):
    with path.open("wb") as file:
        np.savez(file, **arrays)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def save_mat_73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.update({name: np.atleast_2d(array).T for name, array in arrays.items()})
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def save_mat(path, arrays):
    savemat(path, arrays, appendmat=False)


SAVERS = [save_npz, save_hdf5, save_mat, save_mat_73]
ENGINES = ["scipy", "h5netcdf"]


@pytest.mark.parametrize("save", SAVERS)
def test_the_speed_is_found_among_other_arrays(tmp_path, speed, reads, refuses, cut, save):
    path = tmp_path / "model"
    save(path, {"rho": speed / 2, "vp": speed, "dx": 8.0, "dz": 4.0})
    reads(path, (8, 4))
    save(path, {"a": speed.T, "x": 8.0 * np.arange(7), "z": 4.0 * np.arange(5)})
    reads(path, (8, 4))
    save(path, {"a": speed / 2, "b": speed})
    refuses(path, r"a \(., .\), b \(., .\). Give variable", spacing=1)
    refuses(path, "no variable 'c'. It holds a", spacing=1, variable="c")
    refuses(path, "Give spacing", variable="b")
    reads(path, spacing=1, variable="b")
    refuses(cut(path, 40), "truncated", spacing=1, variable="b")


def test_groups_structs_and_attributes(tmp_path, speed, reads):
    save_mat(tmp_path / "a", {"model": {"v": speed, "name": "mine", "dx": 8, "dz": 4}})
    reads(tmp_path / "a", (8, 4))
    with h5py.File(tmp_path / "b", "w") as file:
        file["model/a"] = speed / 0.3048
        file["model/a"].attrs.update(units=np.bytes_("ft/s"), spacing=5)
    reads(tmp_path / "b", (5, 5), variable="/model/a")


def test_objects_beside_the_model_are_left_alone(tmp_path, speed, reads):
    save_npz(tmp_path / "a", {"a": speed, "about": {"by": "me"}})
    reads(tmp_path / "a", spacing=1)


def test_hdf5_whose_end_was_never_filled_in_is_called_truncated(tmp_path, speed, refuses):
    save_hdf5(path := tmp_path / "a", {"vp": speed})
    whole = path.read_bytes()
    for length in range(100, 800, 100):
        path.write_bytes(whole[:length].ljust(len(whole), b"\0"))
        refuses(path, "truncated", spacing=1)


def test_hdf5_that_a_writer_has_locked_is_not_called_truncated(tmp_path, speed, refuses):
    save_hdf5(path := tmp_path / "a", {"vp": speed})
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        refuses(path, "open for writing in another program", spacing=1)


def test_a_truncated_npy_is_called_so(tmp_path, speed, refuses, cut):
    np.save(tmp_path / "a.npy", speed)
    refuses(cut(tmp_path / "a.npy", 4), "truncated", spacing=1)


@pytest.mark.parametrize("engine", ENGINES)
def test_netcdf_labels_settle_order_direction_and_units(
    tmp_path, speed, reads, refuses, cut, engine
):
    path = tmp_path / "a.nc"
    axes = {
        "depth": ("depth", 0.004 * np.arange(5), {"units": "km"}),
        "x": 100 + 8.0 * np.arange(7),
    }
    model = xr.DataArray(speed / 1000, axes, ("depth", "x"), "a", {"units": "km s-1"})
    packed = {"a": {"dtype": "int16", "scale_factor": 0.001, "_FillValue": -1}}
    upwards = model.assign_coords(depth=-4.0 * np.arange(5)).rename(depth="z")[::-1]
    for form in (model, model.T, model[::-1, ::-1], upwards, model.expand_dims("y")):
        form.to_netcdf(path, engine=engine, encoding=packed)
        reads(path, (8, 4))
    refuses(path, "Leave transpose out", transpose=True)
    refuses(cut(path, 20), "truncated")
    model.T.drop_vars(["x", "depth"]).to_netcdf(path, engine=engine)
    reads(path, spacing=1)
    refuses(path, "Give spacing")
    model.assign_coords(x=np.arange(7.0) ** 2).to_netcdf(path, engine=engine)
    refuses(path, "regular grid")
    model.where(model.x < 140).to_netcdf(path, engine=engine, encoding=packed)
    refuses(path, "finite")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_that_was_read_can_be_saved_and_read_again(tmp_path, speed, reads, engine):
    np.save(tmp_path / "a.npy", speed)
    reads(tmp_path / "a.npy", spacing=(0.25, 4)).to_netcdf(tmp_path / "a.nc", engine=engine)
    reads(tmp_path / "a.nc", (0.25, 4))
