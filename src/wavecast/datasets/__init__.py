"""Data sets on disk: checksummed, sharded zarr that assumes no dimension and no equation."""
