"""The axis order, direction and spacing that an array's names and coordinates give."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from wavecast.velocity.axes import depth_comes_first, step_in_metres
from wavecast.velocity.stored import Stored, UnknownSpacingError, check_two_axes


def from_labelled(
    array: xr.DataArray, beside: Mapping[str, xr.DataArray], assumed: list[str]
) -> Stored:
    """`beside` holds those of x, z, dx, dz and spacing that the file has."""
    check_two_axes(array.shape)
    array = array.squeeze(drop=True)
    beside = {key: entry for key, entry in beside.items() if entry.dtype.kind in "iuf"}
    vectors = {axis: beside[axis].squeeze() for axis in "zx" if axis in beside}
    is_depth_first = depth_comes_first(*map(str, array.dims))
    if is_depth_first is None and len(vectors) == 2 and array.shape[0] != array.shape[1]:
        lengths = vectors["z"].shape + vectors["x"].shape
        is_depth_first = {array.shape: True, array.shape[::-1]: False}.get(lengths)
    if is_depth_first is False:
        array = array.T

    positions, turned = {}, set()
    for axis, dimension in zip("zx", array.dims, strict=True):
        along = array.coords[dimension] if dimension in array.coords else vectors.get(axis)
        if along is not None and along.shape == (array.sizes[dimension],):
            positions[axis] = along
            if _runs_backwards(axis, str(dimension), along):
                turned.add(axis)
                array = array.isel({dimension: slice(None, None, -1)})
                assumed.append(f"its {dimension} runs {'upwards' if axis == 'z' else 'leftwards'}")
    stored = Stored(array.values, assumed, _units(array), is_labelled=is_depth_first is not None)
    try:
        dx, dz = (_step(axis, positions.get(axis), beside, assumed) for axis in "xz")
        stored.spacing = dx, dz
    except UnknownSpacingError as reason:
        stored.why_no_spacing = str(reason)
    for axis, along in positions.items():
        if first := along.values[-1 if axis in turned else 0]:
            assumed.append(f"{axis} counts from the first node, which the file puts at {first:g}")
    return stored


def _units(array: xr.DataArray) -> str | None:
    return str(array.attrs.get("units", array.attrs.get("unit", ""))) or None


def _runs_backwards(axis: str, name: str, along: xr.DataArray) -> bool:
    values = along.values.astype(float)
    steps = np.diff(values)
    if not np.allclose(steps, steps.mean(), rtol=1e-2, atol=0):
        raise ValueError(
            f"its {axis} has steps from {steps.min():g} to {steps.max():g}. "
            "Interpolate it onto a regular grid first."
        )
    is_height = name.lower() in ("elevation", "height") or values.max() <= 0
    is_up = str(along.attrs.get("positive", "up" if is_height else "down")).lower() == "up"
    return bool(steps[0] < 0) != (axis == "z" and is_up)


def _step(
    axis: str, along: xr.DataArray | None, beside: Mapping[str, xr.DataArray], assumed: list[str]
) -> float:
    if along is not None:
        step = abs(float(along[-1]) - float(along[0])) / (len(along) - 1)
        if step == 1 and along.dtype.kind in "iu" and not _units(along):
            raise UnknownSpacingError(f"its {axis} only counts the nodes")
        return step_in_metres(f"step in {axis}", step, _units(along), assumed)
    # A pair named spacing could be in either order.
    for name in (f"d{axis}", "spacing"):
        if name in beside and len(steps := np.unique(beside[name])) == 1:
            return step_in_metres(name, float(steps[0]), _units(beside[name]), assumed)
    raise UnknownSpacingError(f"it does not state its spacing along {axis}")
