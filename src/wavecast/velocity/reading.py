"""`read_velocity`: any format, as speeds in m/s on labelled axes."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from wavecast.arguments import choices
from wavecast.survey import checked_positive, checked_spacing, checked_speed
from wavecast.velocity.formats import OPTIONS, format_of
from wavecast.velocity.model import VelocityModel
from wavecast.velocity.npy import read_npy
from wavecast.velocity.raw import read_raw
from wavecast.velocity.sep import read_sep
from wavecast.velocity.stored import Stored
from wavecast.velocity.text import read_text
from wavecast.velocity.units import ADVICE, metres_per_second, speeds_of

if TYPE_CHECKING:
    import xarray as xr

# The readers' messages mark an option like `this`, since Python and commands spell it differently.
MARKED = re.compile(r"`(spacing|format|units|water_speed|variable|transpose|shape|fastest|dtype)`")


def read_velocity(
    path: str | os.PathLike[str],
    *,
    spacing: ArrayLike | None = None,
    format: str | None = None,
    units: str | None = None,
    water_speed: float | None = None,
    variable: str | None = None,
    transpose: bool = False,
    shape: Sequence[int] | None = None,
    fastest: str | None = None,
    dtype: DTypeLike | None = None,
    quiet: bool = False,
) -> "xr.DataArray":
    """Read a two-dimensional velocity model, and say on stderr what was assumed.

    What cannot be known raises a ValueError that names the option to give.

    Args:
        path: The file; of SEP and RSF, the header.
        spacing: (dx, dz) in m, or one number for both. By default, the file's own.
        format: segy, sep, rsf, npy, npz, mat, hdf5, netcdf, text or raw. By default, raw if
            `shape` is given, and otherwise what the file's first bytes say.
        units: m/s, km/s, ft/s or kft/s. By default, the file's own, or else by magnitude.
        water_speed: In m/s, to replace zeros, which are otherwise refused.
        variable: Which array of a MAT, HDF5, NetCDF or npz file.
        transpose: Whether an array without labels is [x, z].
        shape: (nz, nx) of raw binary.
        fastest: "z" or "x": the axis along which consecutive raw, SEP or RSF values run.
        dtype: Of raw, SEP or RSF values. For raw, little-endian float32 by default.
        quiet: Print nothing. The assumptions are also in the result's `attrs["assumed"]`.

    Returns:
        Speeds in m/s with dimensions (z, x), whose coordinates are in m from the first node.
        `attrs["spacing"]` is (dx, dz). `solve` and `predict` take a crop in its own coordinates.
    """
    return read_model(
        path,
        spacing=spacing,
        format=format,
        units=units,
        water_speed=water_speed,
        variable=variable,
        transpose=transpose,
        shape=shape,
        fastest=fastest,
        dtype=dtype,
        quiet=quiet,
    ).labelled()


def read_model(
    path: str | os.PathLike[str],
    *,
    spell: Callable[[str], str] = str,
    quiet: bool = False,
    **options: Any,
) -> VelocityModel:
    """As `read_velocity`, without xarray. `spell` gives an option's name as the user types it."""

    def spelled(text: object) -> str:
        return MARKED.sub(lambda marked: spell(marked[1]), str(text))

    path = Path(path).expanduser()
    given = {key: value for key, value in options.items() if value is not None}
    try:
        model = _model(path, **given)
    except (ValueError, OSError) as error:
        raise ValueError(f"Cannot read {path}: {spelled(error)}") from None
    about = model.about
    about["assumed"] = spelled(about["assumed"])
    if not quiet:
        line = f"{path}: {about['format']}, {model.summary()}. Assumed: {about['assumed']}."
        print(line, file=sys.stderr)
    return model


def _model(
    path: Path,
    *,
    spacing: ArrayLike | None = None,
    format: str | None = None,
    units: str | None = None,
    water_speed: float | None = None,
    transpose: bool = False,
    **layout: Any,
) -> VelocityModel:
    _check_arguments(format, units, water_speed, layout.get("fastest"))
    try:
        steps = None if spacing is None else checked_spacing(spacing)
    except ValueError as error:
        raise ValueError(str(error).replace("spacing", "`spacing`", 1)) from None
    if not path.is_file():
        raise ValueError(f"there is no such file{_where(path)}.")
    if not path.stat().st_size:
        raise ValueError("it is empty, or truncated to nothing.")
    format = format or ("raw" if "shape" in layout else format_of(path))
    for key in [*layout, *["transpose"] * bool(transpose)]:
        if key not in OPTIONS[format]:
            takers = ", ".join(name for name, keys in OPTIONS.items() if key in keys)
            raise ValueError(f"its format is {format}, but `{key}` is only for {takers}.")
    stored = _read(path, format, layout)
    if "transpose" in OPTIONS[format]:
        _orient(stored, transpose)
    speed, steps = speeds_of(stored, units, water_speed), _spacing(stored, steps)
    assumed = "; ".join(dict.fromkeys(stored.assumed)) or "nothing"
    about: dict[str, Any] = {"source": str(path), "format": format, "assumed": assumed}
    about |= {} if stored.spacing is None else {"stated_spacing": stored.spacing}
    return VelocityModel(speed, steps, about)


def _check_arguments(format: Any, units: Any, water_speed: Any, fastest: Any) -> None:
    if format is not None and format not in tuple(OPTIONS):
        raise ValueError(f"`format` is {format!r}, which is not read. {choices(format, OPTIONS)}")
    if units is not None and metres_per_second(str(units)) is None:
        raise ValueError(f"`units` is {units!r}, which is no speed. {ADVICE}")
    if fastest not in (None, "z", "x"):
        raise ValueError(f"`fastest` is {fastest!r}, but must be z or x.")
    if water_speed is not None:
        try:
            checked_speed(np.full((2, 2), checked_positive(water_speed, "water_speed")))
        except ValueError:
            raise ValueError(f"`water_speed` is {water_speed!r}. Give m/s, such as 1500.") from None


def _where(path: Path) -> str:
    return "" if path.is_absolute() else f" in the working directory, {Path.cwd()}"


def _read(path: Path, format: str, options: dict[str, Any]) -> Stored:
    # segyio, h5py and xarray are imported only for the files that need them.
    match format:
        case "raw":
            return read_raw(path, **options)
        case "sep" | "rsf":
            return read_sep(path, **options)
        case "text":
            return read_text(path)
        case "npy":
            return read_npy(path)
        case "segy":
            from wavecast.velocity.segy import read_segy

            return read_segy(path)
    from wavecast.velocity.containers import read_container

    return read_container(path, format, **options)


def _orient(stored: Stored, transpose: bool) -> None:
    if stored.is_labelled and transpose:
        raise ValueError("it says itself which axis is depth. Leave `transpose` out.")
    if transpose:
        stored.values = stored.values.T
    elif not stored.is_labelled:
        stored.assumed.append("each row is a depth, the top first (if not, give `transpose`)")


def _spacing(stored: Stored, given: tuple[float, float] | None) -> tuple[float, float]:
    if given is None:
        if stored.spacing is None:
            raise ValueError(
                f"{stored.why_no_spacing}. Give `spacing` in m: one number, or dx and dz."
            )
        return stored.spacing
    if stored.spacing is not None and not np.allclose(given, stored.spacing, rtol=1e-4):
        dx, dz = stored.spacing
        stored.assumed.append(f"the spacing given overrules the file's dx = {dx:g}, dz = {dz:g} m")
    return given
