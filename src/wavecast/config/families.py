"""The config's laws of wave speeds. A family's keys tell which of three kinds it is."""

from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, field_validator

from wavecast.config import values as kind
from wavecast.config.section import Section

DESCRIPTIONS = {
    "layers": "folded, dipping beds under water",
    "faults": "faulted beds under water",
    "salt": "salt bodies in upturned beds under water",
}
Distance = Annotated[float, Field(ge=0), kind.Number]
Span = Annotated[tuple[Distance, Distance], kind._two("from, to")]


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

    file: Annotated[str, Field(min_length=1)]
    """Its path, from the working directory."""
    window: kind.Sides | Literal["whole"] | None = None
    """The [width, depth] in m that is scaled onto the domain. By default, the domain's own."""
    x_range: Span | None = None
    """Keep the windows between these distances from the first trace, in m."""
    z_range: Span | None = None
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

    @field_validator("window", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValueError:
            raise ValueError("must be [width, depth] in m, both above zero, or whole") from None

    def reading(self) -> dict[str, Any]:
        """The keyword arguments of `read_velocity`."""
        return self.model_dump(mode="json", exclude={"file", *self.CUTTING})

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


def _of_its_kind(entry: Any) -> Any:
    """Left to pydantic, a fault would be reported once for each kind."""
    if isinstance(entry, Section):
        return entry
    if not isinstance(entry, dict):
        raise ValueError("must be a section of keys and values")
    section: type[Section] = (
        FileFamily if "file" in entry else GeologicalFamily if "geology" in entry else MaternFamily
    )
    if unknown := [str(key) for key in entry if key not in section.model_fields]:
        others = ", or else geology, or else file" if section is MaternFamily else ""
        raise ValueError(
            f"{unknown[0]} is not a setting of this kind of family. "
            f"It takes {', '.join(section.model_fields)}{others}"
        )
    return section.model_validate(entry)


Family = Annotated[MaternFamily | GeologicalFamily | FileFamily, BeforeValidator(_of_its_kind)]


class Speeds(Section):
    seed: kind.Seed = 0
    """With the family, split and index, it fixes each sample."""
    convention: Literal["published", "equation_14"] = "published"
    """The Matern argument: that of the paper's data, or of its equation 14."""
