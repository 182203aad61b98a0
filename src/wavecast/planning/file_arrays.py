"""The arrays that an entry of `field_datasets` names in its file, and what their axes are."""

from collections.abc import Iterable
from math import prod
from pathlib import Path

from wavecast.config.field_datasets import FieldDataset
from wavecast.downloads.containers import Header, listing, open_container
from wavecast.downloads.excerpts import Part
from wavecast.downloads.formats import format_of
from wavecast.downloads.published import PUBLISHED


class FileArrays:
    """Raises ValueError, with the key at fault, if the file does not hold them.

    Args:
        equation: The one whose published layout fills in what `entry.layout` leaves out.
        variables: Those of that equation that the entry follows.
    """

    def __init__(self, entry: FieldDataset, equation: str | None, variables: list[str]):
        self.path = Path(str(entry.file)).expanduser()
        self.published = PUBLISHED[equation] if equation else None
        self._open(equation)
        self.keys, axes = self._layout(entry, variables)
        self.headers = [self._header(key) for key in self.keys]
        self.parts = [self._part(*each, axes) for each in zip(self.keys, self.headers, strict=True)]
        self.sizes, *others = (
            {axis: size for axis, size in zip(part.axes, header.shape, strict=True) if axis}
            for part, header in zip(self.parts, self.headers, strict=True)
        )
        if any(other != self.sizes for other in others):
            keys = " and ".join(self.keys)
            raise ValueError(f"file: {keys} of {self.path} should have one shape. {self.holds}")
        self.as_read = f"{self.holds} The axes of {self.keys[0]} are read as {spelt(axes)}."

    def vector_length(self, key: str) -> int | None:
        """MATLAB's vectors have two axes."""
        header = self.container.header(key)
        return prod(header.shape) if header and prod(header.shape) in header.shape else None

    def _open(self, equation: str | None) -> None:
        # Advection's file has the shape of Burgers', and the two flows' files are alike too.
        for other, published in PUBLISHED.items():
            if self.path.name == published.name and equation not in (other, None):
                raise ValueError(
                    f"file is the published file of {other}, not of {equation}. Move it to the "
                    "entry of that name."
                )
        try:
            self.format = format_of(self.path)
        except ValueError as error:
            raise ValueError(f"file is {self.path}, but {error}") from None
        try:
            self.container = open_container(self.path, self.format)
            self.holds = listing(self.container)
        except ValueError as error:
            raise ValueError(f"file: {error}") from None

    def _layout(self, entry: FieldDataset, variables: list[str]) -> tuple[list[str], list[str]]:
        keys, axes = entry.layout.arrays, [*map(str, entry.layout.axes or ())]
        if usual := self.published:
            keys = keys or list(usual.frames.values()) or [usual.arrays[v] for v in variables]
            axes = axes or list(usual.axes)
        if not keys or not axes:
            raise ValueError(
                f"layout needs arrays and axes for {self.path}, as in {{arrays: [u], axes: "
                "[sample, t, x]}, unless `equation` names one whose published file is laid out "
                f"alike. {self.holds}"
            )
        return keys, axes

    def _header(self, key: str) -> Header:
        if header := self.container.header(key):
            return header
        raise ValueError(
            f"file: {self.path} has no array of real numbers named {key}. {self.holds} "
            "Name the right ones in layout.arrays."
        )

    def _part(self, key: str, header: Header, axes: list[str]) -> Part:
        extra = len(header.shape) - len(axes)
        ones = [index for index, size in enumerate(header.shape) if size == 1]
        if not 0 <= extra <= len(ones):
            raise ValueError(
                f"file: {key} of {self.path} should have the axes {spelt(axes)}. {self.holds} "
                "Give the right ones in layout.axes."
            )
        names, dropped = iter(axes), ones[len(ones) - extra :]
        return Part(key, [None if i in dropped else next(names) for i in range(len(header.shape))])


def spelt(names: Iterable[str]) -> str:
    return f"[{', '.join(names)}]"
