import numpy as np
import pytest
import xarray as xr
import zarr

from wavecast.datasets.format import FORMAT_VERSION, Coordinate, Variable
from wavecast.datasets.reading import Store
from wavecast.datasets.writing import new_store


@pytest.mark.filterwarnings("error")
def test_plain_xarray_sees_values_coordinates_units_and_settings(tmp_path, write, values):
    dataset = xr.open_zarr(write(tmp_path / "a.zarr", start=7, u=values, p=1j * values))
    assert set(dataset.data_vars) == {"u", "p"}
    assert dataset.u.dims == ("sample", "x")
    assert dataset.p.dtype == np.complex64
    np.testing.assert_array_equal(dataset.p, 1j * values)
    np.testing.assert_array_equal(dataset.u.sel(sample=9, x=30.0), values[2, 3])
    assert (dataset.u.units, dataset.x.units) == ("u", "m")
    assert dataset.attrs == {"format_version": FORMAT_VERSION, "settings": {"seed": 3}}
    assert zarr.open_array(tmp_path / "a.zarr/u").shards == (4, 5)


def test_plain_xarray_reads_a_missing_file_as_nan_not_zero(tmp_path, write, values):
    path = write(tmp_path / "a.zarr", p=1j * values)
    (path / "p/c/0/0").unlink()
    assert np.isnan(xr.open_zarr(path).p[0]).all()


def test_plain_xarray_refuses_an_altered_file(tmp_path, write, values):
    file = write(tmp_path / "a.zarr", u=values) / "u/c/0/0"
    file.write_bytes(b"x" + file.read_bytes()[1:])
    with pytest.raises(ValueError, match="checksum"):
        xr.open_zarr(tmp_path / "a.zarr").load()


def test_an_unfinished_write_leaves_the_old_data_set(tmp_path, write, values):
    path = write(tmp_path / "a.zarr", u=values)
    variables = {"u": Variable((), np.float32, {})}
    with (
        pytest.raises(ValueError, match="2 samples of u were never written"),
        new_store(path, variables, {"sample": Coordinate(np.arange(3), {})}, {}) as writers,
    ):
        writers["u"][:1] = [1.0]
    np.testing.assert_array_equal(Store(path)["u"][:], values)
    assert list(tmp_path.iterdir()) == [path]
