"""What NumPy, SciPy and h5py raise for a file that ends early, or is not theirs."""

import zipfile
import zlib

from scipy.io.matlab import MatReadError

UNREADABLE = (
    *(OSError, EOFError, ValueError, IndexError, KeyError, TypeError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, MatReadError),
)
# HDF5's lock raises BlockingIOError, which is among those, but the file is sound.
LOCKED = "is open for writing in another program. Close it."
