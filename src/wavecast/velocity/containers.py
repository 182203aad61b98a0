"""npz, MAT, HDF5 and NetCDF: find the speed among their arrays, and the geometry beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr
from scipy.io import loadmat

from wavecast.velocity.damage import LOCKED, UNREADABLE
from wavecast.velocity.formats import first_bytes
from wavecast.velocity.labelled import from_labelled
from wavecast.velocity.stored import Stored

SPEED_NAMES = {"vp", "v", "c", "vel", "velocity", "speed", "wavespeed", "wave_speed"}
# The small arrays beside a model that may give its spacing.
GEOMETRY = {"x", "z", "dx", "dz", "spacing"}


class _ChoiceError(ValueError):
    """The file is sound, but which array is wanted is not clear."""


def read_container(path: Path, format: str, variable: str | None = None) -> Stored:
    assumed: list[str] = []
    try:
        if h5py.is_hdf5(path):
            is_matlab = first_bytes(path, 6) == b"MATLAB"
            array, beside = _hdf5(path, variable, assumed, is_matlab)
        else:
            reader = {"mat": _mat, "netcdf": _netcdf, "hdf5": _hdf5}.get(format, _numpy)
            array, beside = reader(path, variable, assumed)
    except _ChoiceError:
        raise
    except BlockingIOError:
        raise ValueError(f"it {LOCKED}") from None
    except UNREADABLE as error:
        if "pickle" in str(error):
            raise ValueError("it holds no NumPy array of numbers.") from None
        raise ValueError(f"it is truncated, or is no sound {format} file ({error}).") from None
    return from_labelled(array, beside, assumed)


def _chosen(shapes: Mapping[str, tuple[int, ...]], variable: str | None, assumed: list[str]) -> str:
    listing = ", ".join(f"{name} {shape}" for name, shape in list(shapes.items())[:20]) or "nothing"
    if variable is not None:
        if (name := variable.lstrip("/")) not in shapes:
            raise _ChoiceError(f"it has no variable {variable!r}. It holds {listing}.")
        return name
    grids = [name for name, shape in shapes.items() if sum(size > 1 for size in shape) == 2]
    speeds = [name for name in grids if name.rpartition("/")[2].lower() in SPEED_NAMES]
    if not grids:
        raise _ChoiceError(f"it has no array with two axes longer than 1. It holds {listing}.")
    if len(likely := speeds or grids) > 1:
        raise _ChoiceError(f"it holds {listing}. Give `variable`, to say which is the speed.")
    assumed.append(f"the speed is its variable {likely[0]}")
    return likely[0]


def _numpy(path: Path, variable: str | None, assumed: list[str]) -> tuple[xr.DataArray, Any]:
    with path.open("rb") as file:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return xr.DataArray(loaded), {}
        arrays = {}
        for name in loaded:
            try:
                arrays[name] = loaded[name]
            except ValueError as error:
                if "pickle" not in str(error):  # objects saved beside the model are left alone
                    raise
    if not all(isinstance(array, np.ndarray) for array in arrays.values()):
        raise _ChoiceError("it is a zip archive or a spreadsheet. Unpack it, or save it as CSV.")
    return _among(arrays, variable, assumed)


def _mat(path: Path, variable: str | None, assumed: list[str]) -> tuple[xr.DataArray, Any]:
    def flattened(entries: dict[str, Any], prefix: str) -> dict[str, Any]:
        arrays: dict[str, Any] = {}
        for name, entry in entries.items():
            if isinstance(entry, dict):  # a struct
                arrays |= flattened(entry, f"{prefix}{name}/")
            elif isinstance(entry, np.ndarray | int | float):
                arrays[prefix + name] = np.asarray(entry)
        return arrays

    with path.open("rb") as file:
        return _among(flattened(loadmat(file, simplify_cells=True), ""), variable, assumed)


def _among(
    arrays: dict[str, Any], variable: str | None, assumed: list[str]
) -> tuple[xr.DataArray, Any]:
    name = _chosen({name: array.shape for name, array in arrays.items()}, variable, assumed)
    folder = name[: name.rfind("/") + 1]
    beside = {key: xr.DataArray(arrays[folder + key]) for key in GEOMETRY if folder + key in arrays}
    return xr.DataArray(arrays[name]), beside


def _netcdf(path: Path, variable: str | None, assumed: list[str]) -> tuple[xr.DataArray, Any]:
    dataset = xr.load_dataset(path, engine="scipy", mmap=False, decode_times=False)
    shapes = {str(name): array.shape for name, array in dataset.data_vars.items()}
    array = dataset[_chosen(shapes, variable, assumed)]
    entries = dataset.attrs | dict(dataset.data_vars) | array.attrs
    return array, {key: xr.DataArray(entries[key]) for key in GEOMETRY if key in entries}


def _hdf5(
    path: Path, variable: str | None, assumed: list[str], is_matlab: bool = False
) -> tuple[xr.DataArray, Any]:
    """NetCDF 4 and MAT 7.3 files are HDF5 too."""
    with h5py.File(path) as file:
        shapes: dict[str, tuple[int, ...]] = {}

        def note(name: str, node: Any) -> None:
            if isinstance(node, h5py.Dataset) and node.shape is not None:
                shapes[name] = node.shape

        file.visititems(note)
        node = file[_chosen(shapes, variable, assumed)]
        array = _decoded(node)
        for axis, dimension in zip(array.dims, node.dims, strict=True):
            scale = dimension[0] if len(dimension) else None
            if name := dimension.label or (scale and scale.name.rpartition("/")[2]):
                array = array.rename({axis: name})
                # NetCDF gives a dimension without coordinates a scale that was never written.
                if scale and scale.id.get_storage_size():
                    array.coords[name] = (name, scale[()], _attributes(scale))
        entries = {**file.attrs, **node.parent.attrs, **node.attrs}
        beside = {key: xr.DataArray(entries[key]) for key in GEOMETRY if key in entries}
        for key in GEOMETRY:
            if (
                isinstance(other := node.parent.get(key), h5py.Dataset)
                and other.id.get_storage_size()
            ):
                beside[key] = _decoded(other)
    # MATLAB stores its columns first, so HDF5 sees its arrays transposed.
    return array.T if is_matlab else array, beside


def _decoded(node: h5py.Dataset) -> xr.DataArray:
    """With packed integers unpacked, and marks for missing values as NaN."""
    stored = xr.DataArray(node[()], attrs=_attributes(node)).to_dataset(name="values")
    return xr.decode_cf(stored, decode_times=False, decode_timedelta=False)["values"].load()


def _attributes(node: h5py.Dataset) -> dict[str, Any]:
    wanted = ("units", "unit", "positive", "scale_factor", "add_offset", "_FillValue")
    values = {
        key: np.ravel(node.attrs[key])[0] for key in (*wanted, "missing_value") if key in node.attrs
    }
    return {
        key: value.decode() if isinstance(value, bytes) else value for key, value in values.items()
    }
