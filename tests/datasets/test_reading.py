import shutil

import numpy as np
import pytest
import zarr

from wavecast.datasets.format import DamagedDataError
from wavecast.datasets.labelled import open_dataset
from wavecast.datasets.reading import Store


@pytest.mark.parametrize(
    "key", [np.s_[:], np.s_[3:9], np.s_[1::3], np.s_[8:99], np.s_[4:4], 5, -1, np.s_[2:7, 1:3]]
)
def test_indexing_agrees_with_numpy(tmp_path, write, values, key):
    array = Store(write(tmp_path / "a.zarr", u=values))["u"]
    np.testing.assert_array_equal(array[key], values[key], strict=True)


def flip_first_byte(file):
    data = file.read_bytes()
    file.write_bytes(bytes([data[0] ^ 1]) + data[1:])


def overwrite_through_zarr(file):
    zarr.open_array(file.parents[2], mode="r+")[5] = 0


DAMAGE = {
    "missing": (lambda file: file.unlink(), "samples 104-107"),
    "empty": (lambda file: file.write_bytes(b""), "samples 104-107"),
    "truncated": (lambda file: file.write_bytes(file.read_bytes()[:-9]), "samples 104-107"),
    "flipped": (flip_first_byte, "samples 104-105"),
    "misplaced": (lambda file: shutil.copy(file.parents[1] / "0/0", file), "samples 104-107"),
    "overwritten": (overwrite_through_zarr, "sample 105"),
}


@pytest.mark.parametrize(("damage", "named"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_an_error_that_names_the_samples(tmp_path, write, values, damage, named):
    path = write(tmp_path / "a.zarr", start=100, u=values)
    damage(path / "u/c/1/0")
    with pytest.raises(DamagedDataError, match=f"a.zarr: the u of {named} is"):
        Store(path)["u"][:]
    with pytest.raises(DamagedDataError, match=named):
        open_dataset(path).load()
    np.testing.assert_array_equal(Store(path)["u"][8:], values[8:])


def test_no_damaged_byte_of_any_chunk_gives_wrong_values(tmp_path, write, values):
    path = write(tmp_path / "a.zarr", u=values)
    files = sorted(f for f in path.rglob("*") if f.is_file() and f.name != "zarr.json")
    rng = np.random.default_rng(1)
    for file in files * 4:
        intact = file.read_bytes()
        altered = bytearray(intact)
        altered[rng.integers(len(intact))] ^= 1 << rng.integers(8)
        for content in (altered, intact[: rng.integers(len(intact))], None):
            file.unlink() if content is None else file.write_bytes(content)
            with pytest.raises(DamagedDataError):
                Store(path)["u"][:]
        file.write_bytes(intact)


def test_checked_xarray_view_has_the_values_and_labels(tmp_path, write, values):
    dataset = open_dataset(write(tmp_path / "a.zarr", u=values))
    np.testing.assert_array_equal(dataset.u.isel(sample=[9, 2], x=1), values[[9, 2], 1])
    np.testing.assert_array_equal(dataset.u[::-1], values[::-1])
    assert dataset.u.units == "u"


def test_a_newer_format_is_refused(tmp_path, write, values):
    path = write(tmp_path / "a.zarr", u=values)
    zarr.open_group(path).attrs["format_version"] = 99
    with pytest.raises(ValueError, match="format version 99.*Upgrade"):
        Store(path)


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="no data set"):
        Store(tmp_path / "absent")
    with pytest.raises(ValueError, match="not a wavecast data set") as caught:
        Store(tmp_path)
    assert "Delete" not in str(caught.value)
