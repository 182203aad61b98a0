"""Tell a download's format, or what arrived in its place."""

from pathlib import Path

import h5py

from wavecast.velocity.formats import HDF5_SIGNATURE, UNREAD, first_bytes

MISHAPS = UNREAD | {
    (b"PK\x03\x04",): "it is a zip archive. Unpack it first.",
    (b"<", b"{"): "it is a web page or a server's message, saved under that name. Download again.",
}


def format_of(path: Path) -> str:
    """One of hdf5, mat5 and mat7.3. The ValueError for any other file starts with "it"."""
    try:
        head = first_bytes(path)
    except FileNotFoundError:
        raise ValueError(f"it does not exist. Paths start from {Path.cwd()}.") from None
    except OSError as error:
        raise ValueError(f"it cannot be opened: {error.strerror}.") from None
    if head.startswith(b"MATLAB 5"):
        return "mat5"
    if head.startswith(b"MATLAB 7"):
        return "mat7.3"
    if head.startswith(HDF5_SIGNATURE) or h5py.is_hdf5(path):
        # Programs other than MATLAB keep its order of axes, but leave out its header.
        return "mat7.3" if path.suffix.lower() == ".mat" else "hdf5"
    for signatures, advice in MISHAPS.items():
        if head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(signatures):
            raise ValueError(advice)
    if not head:
        raise ValueError("it is empty. Download it again.")
    raise ValueError(f"it is neither HDF5 nor MAT version 5 or 7.3. It starts with {head[:20]!r}.")
