"""The velocity files that a config names, read before any job."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from wavecast.config.families import FileFamily, Regions
from wavecast.digests import settings_digest

if TYPE_CHECKING:
    from wavecast.velocity.windows import Windows

type Extent = tuple[float, float]


class Cut(NamedTuple):
    """The windows that one file gives to one part of a data set."""

    number: int  # the file's place in its family
    entry: FileFamily
    windows: "Windows"

    def settings(self) -> dict[str, Any]:
        """What the stage `windows` makes them again from."""
        return {
            "number": self.number,
            "file": self.entry.file,
            "reading": self.entry.reading(),
            "cutting": self.entry.cutting(),
            "columns": self.windows.columns,
            "contents": self.windows.digest,
        }

    def region(self, part: str) -> dict[str, Any]:
        """Every node that they touch, and what tells the model from others."""
        name = {"file": os.path.normpath(self.entry.file), "variable": self.entry.variable}
        return {"part": part, **name, **self.windows.region()}


class VelocityFiles:
    """Reads each file once."""

    def __init__(self, *, quiet: bool):
        self._quiet, self._models = quiet, dict[str, Any]()
        self.cuts, self._splits = cache(self._cuts), cache(self._split)

    def _cuts(self, law: FileFamily | Regions, extent: Extent, split: str) -> list[Cut]:
        """A test family is not split."""
        if not isinstance(law, Regions):
            return [Cut(0, law, self._windows(law, extent))]
        return [
            Cut(number, entry, self._splits(law, entry, splits, extent)[splits.index(split)])
            for number, (entry, splits) in enumerate(law.sources())
            if split in splits
        ]

    def _split(
        self, law: Regions, entry: FileFamily, splits: Sequence[str], extent: Extent
    ) -> list["Windows"]:
        shares = [getattr(law.shares, split) for split in splits]
        return self._windows(entry, extent).strips(shares, law.gap)

    def _windows(self, entry: FileFamily, extent: Extent) -> "Windows":
        # Here, so that a study without a file does not wait for xarray.
        from wavecast.velocity import read_velocity
        from wavecast.velocity.windows import Windows

        if (key := settings_digest([entry.file, entry.reading()])) not in self._models:
            self._models[key] = read_velocity(entry.file, **entry.reading(), quiet=self._quiet)
        return Windows(self._models[key], extent, **entry.cutting())
