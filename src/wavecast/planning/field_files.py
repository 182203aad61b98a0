"""What an entry of `field_datasets` takes from its file, found from the file's header."""

from functools import cached_property
from math import prod

from wavecast.config.field_datasets import FieldDataset
from wavecast.downloads.checksums import file_checksum
from wavecast.downloads.published import coordinate_keys
from wavecast.equations.grids import stored_cells
from wavecast.equations.registry import EQUATIONS
from wavecast.equations.settings import CHECKS
from wavecast.planning.file_arrays import FileArrays
from wavecast.planning.file_frames import chosen_frames
from wavecast.planning.plan import Settings, with_code

# Python, its libraries, and the piece of the shard that is being written.
BASE_MEGABYTES = 400


class FieldFile:
    """Takes what `FileArrays` takes, and likewise refuses what the file cannot give."""

    def __init__(self, entry: FieldDataset, equation: str | None, variables: list[str]):
        self.entry, self._equation = entry, EQUATIONS[equation] if equation else None
        self._refuse_unread_settings()
        self._arrays = arrays = FileArrays(entry, equation, variables)
        self.path, self.sizes = arrays.path, arrays.sizes
        self._grid = {axis: self._along(axis) for axis in "xy" if axis in self.sizes}
        self.shape = [along["points"] for along in self._grid.values()]
        self._frames = chosen_frames(entry, arrays)
        self._require_samples()
        names = variables if variables and not entry.layout.arrays else arrays.keys
        followed = entry.variable or names[-1]
        self.variables = [followed] if entry.times else names
        self.labels = [f"{followed} at t = {time:g}" for time in entry.times or ()] or names

    @cached_property
    def settings(self) -> Settings:
        """Those of a shard. They leave out the file's folder, so that it may move."""
        return with_code(
            "file_solutions",
            file=self.path.name,
            sha256=file_checksum(self.path),
            format=self._arrays.format,
            arrays=[[key, list(axes)] for key, axes in self._arrays.parts],
            frames=self._frames,
            times=self.entry.times,
            labels=self.labels,
            grid=self._grid,
            skip=sorted(self.entry.skip),
        )

    @property
    def samples_per_chunk(self) -> int:
        """Shards smaller than this would each read the same bytes."""
        pairs = zip(self._arrays.parts, self._arrays.headers, strict=True)
        return max(header.chunk[part.axes.index("sample")] for part, header in pairs)

    def megabytes(self, samples: int) -> int:
        """A chunk before and after unpacking, and the shard as read, reordered and joined."""
        chunk = max(header.chunk_bytes for header in self._arrays.headers)
        item_bytes = max(header.item_bytes for header in self._arrays.headers)
        values = (samples + len(self.entry.skip)) * len(self.labels) * prod(self.shape)
        return BASE_MEGABYTES + (2 * chunk + (2 * item_bytes + 4) * values) // 10**6

    def _refuse_unread_settings(self) -> None:
        for key, value in self.entry.settings.items():
            if key != "points" and value is not None:
                raise ValueError(
                    f"settings.{key} would have no effect on a file, which takes only points. "
                    "Remove it, or set it to null."
                )

    def _along(self, axis: str) -> Settings:
        """Which points are kept, and where they lie. They are those that a solver would store."""
        size, equation = self.sizes[axis], self._equation
        if (points := self.entry.settings.get("points")) is None:
            points = equation.defaults["points"] if equation else size
        points = CHECKS["points"](points, "settings.points")
        if size < points or size % points:
            raise ValueError(
                f"settings.points is {points}, but must divide the {size} points that {self.path} "
                f"has along {axis}. Change it, or layout.axes. {self._arrays.as_read}"
            )
        stride, at_centres = size // points, equation is not None and not equation.on_nodes
        first = stored_cells(size, points).start if at_centres else 0
        kept = {"first": first, "stride": stride, "points": points}
        for key in coordinate_keys(axis):
            if self._arrays.vector_length(key) == size:
                return kept | {"key": key}
        low, high = equation.defaults.get("domain", (0, 1)) if equation else (0, size)
        cell = (high - low) / size
        return kept | {"origin": low + (first + at_centres / 2) * cell, "spacing": stride * cell}

    def _require_samples(self) -> None:
        count, skip, wanted = self.sizes["sample"], self.entry.skip, self.entry.samples
        if skip and max(skip) >= count:
            raise ValueError(f"skip names sample {max(skip)}, but the last is {count - 1}.")
        if wanted.pool <= (usable := count - len(skip)):
            return
        held_out = max(1, usable // 10)
        advice = "Lower samples.train, samples.validation and samples.test"
        if (left := usable - wanted.validation - wanted.test) >= usable / 2:
            advice = f"Lower samples.train to {left}"
        elif usable >= 3:
            advice += f", say to {usable - 2 * held_out}, {held_out} and {held_out}"
        raise ValueError(
            f"samples add up to {wanted.pool}, but {self.path} has {usable}"
            f"{' that are not skipped' * bool(skip)}. {advice}. {self._arrays.as_read}"
        )
