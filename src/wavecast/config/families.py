"""The config's laws of wave speeds. A family's keys tell which kind it is."""

from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, field_validator

from wavecast.config import values as kind
from wavecast.config.section import Section
from wavecast.config.values import SPLITS, Split

DESCRIPTIONS = {
    "layers": "folded, dipping beds under water",
    "faults": "faulted beds under water",
    "salt": "salt bodies in upturned beds under water",
}


class MaternFamily(Section):
    """A law of Whittle-Matern wave speeds."""

    lengths: kind.Sides
    """Correlation lengths [x, z], as fractions of each side."""
    smoothness: kind.Positive
    """The Matern parameter nu."""
    speed_range: kind.Interval
    """Each sample's lowest and highest speed in m/s."""

    def describe(self) -> str:
        (along_x, along_z), (low, high) = self.lengths, self.speed_range
        return (
            f"Matérn field, lengths {along_x:g} and {along_z:g}, "
            f"smoothness {self.smoothness:g}, {low:g}–{high:g} m/s"
        )


class GeologicalFamily(Section):
    """A law of generated geology."""

    geology: Literal["layers", "faults", "salt"]
    """Beds under water: folded only, cut by faults, or pierced by salt."""

    def describe(self) -> str:
        return f"Generated geology: {DESCRIPTIONS[self.geology]}"


class FileFamily(Section):
    """Windows of a velocity file. The keys from `spacing` on are those of `read_velocity`."""

    CUTTING: ClassVar = {"window", "x_range", "z_range"}

    file: kind.Text
    """Its path, from the working directory."""
    window: Annotated[
        kind.Sides | Literal["whole"] | None,
        kind.one_message("must be [width, depth] in m, both above zero, or whole"),
    ] = None
    """The [width, depth] in m that is scaled onto the domain. By default, the domain's own."""
    x_range: kind.Span | None = None
    """Keep the windows between these distances from the first trace, in m."""
    z_range: kind.Span | None = None
    """Keep the windows between these depths, in m."""
    spacing: kind.Sides | None = None
    """[dx, dz] in m, or one number for both."""
    format: str | None = None
    """By default, what the file's first bytes say."""
    units: str | None = None
    """Of the stored speeds. By default, the file's own, or those that the magnitude implies."""
    water_speed: kind.Positive | None = None
    """In m/s. It replaces zeros."""
    variable: str | None = None
    """Which array, in a file that holds several."""
    transpose: bool = False
    """Whether an unlabelled array is [x, z]."""
    shape: kind.Grid | None = None
    """[nz, nx] of a raw binary file."""
    fastest: Literal["z", "x"] | None = None
    """The axis along which consecutive values of a raw, SEP or RSF file run."""
    dtype: str | None = None
    """Of a raw, SEP or RSF file's values, as NumPy names it."""

    @field_validator("spacing", mode="before", json_schema_input_type=kind.Sides | float | None)
    @classmethod
    def _one_number_serves_both_axes(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list | tuple) else (value, value)

    def reading(self) -> dict[str, Any]:
        """The keyword arguments of `read_velocity`."""
        keys = FileFamily.model_fields.keys() - {"file", *self.CUTTING}
        return self.model_dump(mode="json", include=keys)

    def cutting(self) -> dict[str, Any]:
        """The keyword arguments of `Windows`."""
        return self.model_dump(mode="json", include=self.CUTTING)

    def describe(self) -> str:
        name = PurePath(self.file).name  # reports are passed around, so they hold no folders
        if self.window is None:
            return f"Windows of {name}, at true size"
        if self.window == "whole":
            return f"{name}, scaled onto the domain"
        width, depth = self.window
        return f"Windows of {name}, {width:g} × {depth:g} m, scaled onto the domain"


def _with_known_keys(section: type[Section], entry: Any, others: str = "") -> Any:
    if isinstance(entry, Section):
        return entry
    if not isinstance(entry, dict):
        raise ValueError("must be a section of keys and values")
    if unknown := [str(key) for key in entry if key not in section.model_fields]:
        raise ValueError(
            f"{unknown[0]} is not a setting of this kind of entry. "
            f"It takes {', '.join(section.model_fields)}{others}"
        )
    return section.model_validate(entry)


class Shares(Section):
    """Each split's share of the places that a file has for a window."""

    train: kind.Positive = 0.7
    validation: kind.Positive = 0.15
    test: kind.Positive = 0.15


class Regions(Section):
    """A training family that is cut from files. Each split has its own strip of each."""

    shares: Annotated[Shares, BeforeValidator(partial(_with_known_keys, Shares))] = Shares()
    gap: kind.NotNegative = 0.0
    """The least distance in m between two strips. They never share a node."""
    mirror: bool = False
    """Whether training also takes each window with left and right exchanged."""

    def sources(self) -> list[tuple[FileFamily, tuple[Split, ...]]]:
        """Each file, and the splits whose strips lie in it, from left to right."""
        raise NotImplementedError

    def mirrors(self, split: str) -> bool:
        return self.mirror and split == "train"

    def describe(self) -> str:
        files = list(dict.fromkeys(FileFamily.describe(entry) for entry, _ in self.sources()))
        listed = "; ".join(files) if len(files) <= 3 else f"Windows of {len(files)} files"
        return f"{listed}; each split from its own region" + "; mirrored in training" * self.mirror


class SplitFile(Regions, FileFamily):
    """One velocity file, in three strips: for training, validation and test, from the left."""

    def sources(self) -> list[tuple[FileFamily, tuple[Split, ...]]]:
        return [(self, SPLITS)]


class ListedFile(FileFamily):
    """One of a training family's files."""

    splits: Annotated[tuple[Split, ...], kind.Some, kind.Distinct] = SPLITS
    """Those that it serves, in the order of their strips from the left."""


def _serving_every_split(files: tuple[ListedFile, ...]) -> tuple[ListedFile, ...]:
    if unserved := [split for split in SPLITS if all(split not in f.splits for f in files)]:
        raise ValueError(f"must have a file with {unserved[0]} among its splits")
    return files


class SplitFiles(Regions):
    """Several velocity files."""

    files: Annotated[
        tuple[Annotated[ListedFile, BeforeValidator(partial(_with_known_keys, ListedFile))], ...],
        AfterValidator(_serving_every_split),
    ]

    def sources(self) -> list[tuple[FileFamily, tuple[Split, ...]]]:
        return [(entry, entry.splits) for entry in self.files]


def _told_by(**sections: type[Section]) -> BeforeValidator:
    """By its telling key. Left to pydantic, a fault would be reported once for each kind."""

    def of_its_kind(entry: Any) -> Any:
        for key, section in sections.items():
            if isinstance(entry, dict) and key in entry:
                return _with_known_keys(section, entry)
        others = "".join(f", or else {key}" for key in reversed(sections))
        return _with_known_keys(MaternFamily, entry, others)

    return BeforeValidator(of_its_kind)


Family = Annotated[
    MaternFamily | GeologicalFamily | FileFamily,
    _told_by(file=FileFamily, geology=GeologicalFamily),
]
TrainingFamily = Annotated[
    MaternFamily | GeologicalFamily | SplitFile | SplitFiles,
    _told_by(files=SplitFiles, file=SplitFile, geology=GeologicalFamily),
]
type Law = MaternFamily | GeologicalFamily | FileFamily | Regions


class Speeds(Section):
    seed: kind.Whole = 0
    """With the family, split and index, it fixes each sample."""
    convention: Literal["published", "equation_14"] = "published"
    """The Matern argument: that of the paper's data, or of its equation 14."""
