"""A lone NumPy array, which has no labels and so needs neither xarray nor h5py."""

from pathlib import Path

import numpy as np

from wavecast.velocity.stored import Stored, check_two_axes


def read_npy(path: Path) -> Stored:
    try:
        # Mapped, so that a volume is refused without being read.
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError) as error:
        if "Python objects" in str(error):
            raise ValueError("it holds no NumPy array of numbers.") from None
        raise ValueError(f"it is truncated, or is no sound npy file ({error}).") from None
    check_two_axes(array.shape)
    return Stored(np.asarray(array).squeeze())
