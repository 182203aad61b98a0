"""A data set as xarray sees it, with every read checked."""

import os

import dask.array as da
import numpy as np
import xarray as xr

from wavecast.datasets.reading import Store


def open_dataset(path: str | os.PathLike[str]) -> xr.Dataset:
    """As `xarray.open_zarr`, but damage raises an error that names the samples."""
    store = Store(path)
    dataset = xr.open_zarr(path)
    for name, array in store.items():
        chunks = (array.samples_per_file, *array.shape[1:])
        meta = np.empty((0,) * array.ndim, array.dtype)
        dataset[name].data = da.from_array(array, chunks, name=False, fancy=False, meta=meta)
    return dataset
