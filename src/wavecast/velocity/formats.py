"""Tell a file's format by its first bytes, because extensions mislead."""

import re
from pathlib import Path

# The options that each format takes, beyond spacing, units and water_speed.
OPTIONS = {
    "segy": (),
    "sep": ("fastest", "dtype"),
    "rsf": ("fastest", "dtype"),
    "npy": ("transpose", "variable"),
    "npz": ("transpose", "variable"),
    "mat": ("transpose", "variable"),
    "hdf5": ("transpose", "variable"),
    "netcdf": ("transpose", "variable"),
    "text": ("transpose",),
    "raw": ("shape", "fastest", "dtype"),
}
HDF5_SIGNATURE = b"\x89HDF"
SIGNATURES = {
    b"\x93NUMPY": "npy",
    b"PK\x03\x04": "npz",
    b"MATLAB 5": "mat",
    b"MATLAB 7": "mat",
    HDF5_SIGNATURE: "hdf5",
    b"CDF\x01": "netcdf",
    b"CDF\x02": "netcdf",
}
UNREAD = {
    (b"\x1f\x8b\x08", b"BZh9", b"\xfd7zXZ"): "it is compressed. Unpack it first.",
    (b"version https://git-lfs",): "it is a Git LFS pointer. Run `git lfs pull` first.",
}
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# For files cut off before their signature, and MAT version 4, which has none.
SUFFIXES = {".segy": "segy", ".sgy": "segy", ".mat": "mat"}
# In an RSF file that holds its own data, this ends the header.
END_OF_HEADER = b"\x0c\x0c\x04"
SEGY_HEADER_BYTES, SEGY_FORMAT_CODE = 3600, slice(3224, 3226)
# The bytes a sample of each SEG-Y format code that segyio reads.
SEGY_SAMPLE_BYTES = {1: 4, 2: 4, 3: 2, 5: 4, 6: 8, 8: 1, 9: 8, 10: 4, 11: 2, 12: 8, 16: 1}


def first_bytes(path: Path, count: int = 2**16) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def segy_byte_order(head: bytes) -> str | None:
    """The order in which the binary header's format code is a known one."""
    code = head[SEGY_FORMAT_CODE]
    if len(code) == 2 and int.from_bytes(code, "big") in SEGY_SAMPLE_BYTES:
        return "big"
    if len(code) == 2 and int.from_bytes(code, "little") in SEGY_SAMPLE_BYTES:
        return "little"
    return None


def format_of(path: Path) -> str:
    head = first_bytes(path)
    for signature, name in SIGNATURES.items():
        if head.startswith(signature):
            return name
    for signatures, advice in UNREAD.items():
        if head.startswith(signatures):
            raise ValueError(advice)
    if head.startswith(UTF16_MARKS):
        raise ValueError("it is UTF-16 text. Save it as UTF-8.")
    header = head.partition(END_OF_HEADER)[0]
    is_text = not re.search(rb"[\x00-\x08\x0e-\x19]", header)
    if is_text and re.search(rb"(?:^|[\r\n])[^#\r\n]*\bn1=", header):
        return "rsf" if path.suffix == ".rsf" else "sep"
    if segy_byte_order(head):
        return "segy"
    if by_suffix := SUFFIXES.get(path.suffix.lower()):
        is_table = is_text and re.search(rb"\d[^\n]*\n.*\d[^\n]*\n", header)
        return "text" if is_table else by_suffix
    if is_text:
        return "text"
    if path.name.endswith("@"):
        raise ValueError(f"it is the data of a SEP or RSF header. Read {path.name[:-1]} instead.")
    raise ValueError(
        "its first bytes are of no known format. For raw binary, give `shape` and `fastest`; "
        f"otherwise give `format`: {', '.join(OPTIONS)}."
    )
