"""Checks of the speeds, spacings and positions that users hand to solvers and models."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# No rock, water or air is this slow in m/s, and none is this fast in km/s.
SLOWEST_SPEED = 20.0
# Well above diamond; anything faster is another unit, or a mark for missing data.
FASTEST_SPEED = 50_000.0
# Positions typed in decimal, or held in float32, miss an edge by this fraction of the side.
EDGE_SLACK = 1e-6


def _real_array(value: Any, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except RuntimeError:  # torch's refusal to drop a gradient
        raise ValueError(f"{name} wants a gradient, and none is given. Detach it.") from None
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must hold real numbers, but holds {array.dtype.name} values.")
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked values. Fill them first.")
    return array


def checked_positive(value: Any, name: str) -> float:
    """One finite number above zero."""
    array = _real_array(value, name)
    if array.ndim != 0 or not 0 < array < np.inf:
        raise ValueError(f"{name} must be one finite number above zero, but is {value!r}.")
    return float(array)


def checked_spacing(spacing: ArrayLike) -> tuple[float, float]:
    """(dx, dz) in m, from one number or a pair."""
    array = _real_array(spacing, "spacing")
    if array.shape not in ((), (2,)):
        raise ValueError(f"spacing must be one number or (dx, dz) in m, but is {spacing!r}.")
    dx, dz = (checked_positive(step, "spacing") for step in np.broadcast_to(array, 2).tolist())
    return dx, dz


def checked_speed(speed: ArrayLike) -> NDArray[np.floating]:
    """Wave speeds in m/s, (nz, nx) or (batch, nz, nx). Floating-point input is not copied."""
    array = _real_array(speed, "speed")
    if array.ndim not in (2, 3) or min(array.shape[-2:]) < 2:
        raise ValueError(
            "speed must have shape (nz, nx) or (batch, nz, nx), with at least 2 nodes an axis, "
            f"but has shape {array.shape}."
        )
    if array.size and not (array.min() >= SLOWEST_SPEED and array.max() <= FASTEST_SPEED):
        raise ValueError(_speed_fault(array))
    return array if array.dtype.kind == "f" else array.astype(float)


def checked_origin(speed: Any, spacing: tuple[float, float]) -> tuple[float, float]:
    """The (x, z) of the first node: an xarray's own, such as a crop's, and otherwise (0, 0).

    Refuses an xarray whose dimensions or coordinates say that it would be misread.
    """
    dimensions, origin = tuple(getattr(speed, "dims", ())), {"x": 0.0, "z": 0.0}
    for name, place, step in (("z", -2, spacing[1]), ("x", -1, spacing[0])):
        if name not in dimensions:
            continue
        if dimensions[place] != name:
            raise ValueError(
                f"speed has dimensions {dimensions}, but they must end with z, x. Transpose it."
            )
        if name not in speed.coords:
            continue
        given = _real_array(speed.coords[name].values, f"speed's {name}")
        first = origin[name] = float(given[0])
        steps = step * np.arange(len(given))
        # Far from zero, coordinates in single precision are rounded by this much.
        rounding = 2 * float(np.spacing(abs(given).max())) if given.dtype.kind == "f" else 0
        if not np.allclose(given.astype(float) - first, steps, 1e-4, rounding):
            raise ValueError(
                f"speed's {name} runs {first:g}, {given[1]:g} … {given[-1]:g}, but positions are "
                f"in m, and the spacing makes them {first:g}, {first + step:g} … "
                f"{first + steps[-1]:g}. Correct the spacing or the coordinates, or pass "
                "speed.values to ignore them."
            )
    return origin["x"], origin["z"]


def _speed_fault(speed: NDArray[Any]) -> str:
    def first(bad: NDArray[np.bool_]) -> str:
        index = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
        return f"speed{index} is {speed[tuple(index)]:g} ({bad.sum():,} of {bad.size:,} values)"

    if not (finite := np.isfinite(speed)).all():
        return f"{first(~finite)}, but speeds must be finite. Fill the gaps first."
    if speed.min() <= 0:
        return (
            f"{first(speed <= 0)}, but speeds must be positive. "
            "If zeros stand for water, set them to 1500 m/s."
        )
    if speed.max() > FASTEST_SPEED:
        return f"{first(speed > FASTEST_SPEED)}, faster than any solid. Give m/s, with no gaps."
    return f"{first(speed < SLOWEST_SPEED)}, which looks like km/s. Give m/s: multiply by 1000."


def checked_positions(
    points: ArrayLike, name: str, extent: tuple[float, float], origin: tuple[float, float] = (0, 0)
) -> NDArray[np.float64]:
    """Rows of (x, z) in m, inside the domain or on its edge. One pair counts as one row.

    `origin` is the domain's top left corner, from which the result is measured.
    """
    given = np.atleast_2d(_real_array(points, name)).astype(float)
    if given.ndim != 2 or given.shape[1] != 2 or len(given) == 0:
        raise ValueError(
            f"{name} must be one or more rows of (x, z) in m, but has shape {np.shape(points)}."
        )
    array, size = given - origin, np.array(extent)
    inside = (array >= -EDGE_SLACK * size) & (array <= (1 + EDGE_SLACK) * size)
    if not inside.all():
        row = int(inside.all(axis=1).argmin())
        (x, z), (left, top), (right, bottom) = given[row], origin, size + origin
        raise ValueError(
            f"{name}[{row}] at (x, z) = ({x:g}, {z:g}) m is outside the domain, which spans "
            f"x from {left:g} to {right:g} m and depth z from {top:g} to {bottom:g} m."
        )
    return array.clip(0, size)


def checked_sources(
    points: ArrayLike, extent: tuple[float, float], origin: tuple[float, float] = (0, 0)
) -> NDArray[np.float64]:
    """Positions as above, all below the free surface."""
    sources, (left, top) = checked_positions(points, "sources", extent, origin), origin
    if (on_surface := sources[:, 1] <= EDGE_SLACK * abs(top)).any():
        row = int(on_surface.argmax())
        raise ValueError(
            f"sources[{row}] at (x, z) = ({left + sources[row, 0]:g}, {top:g}) m is on the free "
            f"surface, where it radiates nothing. Give it a depth above {top:g} m."
        )
    return sources
