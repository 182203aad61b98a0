"""A velocity model in plain NumPy, and windows of it that keep its coordinates."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray as xr

type Pair = tuple[float, float]

# Of a cell. A window's end this near a node is on it.
SLACK = 1e-3


@dataclass(frozen=True)
class VelocityModel:
    """Pairs are (x, z) in m."""

    speed: NDArray[np.floating]  # (nz, nx) in m/s
    spacing: Pair
    about: dict[str, Any]  # source, format, assumed, and any stated_spacing
    origin: Pair = (0.0, 0.0)

    @property
    def extent(self) -> Pair:
        (nz, nx), (dx, dz) = self.speed.shape, self.spacing
        return (nx - 1) * dx, (nz - 1) * dz

    @property
    def axes(self) -> dict[str, NDArray[np.float64]]:
        """The nodes' positions along z and along x."""
        parts = zip("zx", self.origin[::-1], self.spacing[::-1], self.speed.shape, strict=True)
        return {axis: first + step * np.arange(nodes) for axis, first, step, nodes in parts}

    def labelled(self) -> "xr.DataArray":
        # Slow to import, and the commands seldom need them.
        import pandas as pd
        import xarray as xr

        # Handed a bare array, xarray also imports dask to ask whether it is dask's: 0.25 s more.
        return xr.DataArray(
            xr.Variable(("z", "x"), self.speed, fastpath=True),
            {axis: (axis, pd.Index(nodes), {"units": "m"}) for axis, nodes in self.axes.items()},
            ("z", "x"),
            "speed",
            {"long_name": "wave speed", "units": "m/s", "spacing": self.spacing} | self.about,
        )

    def summary(self) -> str:
        (nz, nx), (dx, dz) = self.speed.shape, self.spacing
        return (
            f"{nz} × {nx} nodes (z × x), dx = {dx:g} m, dz = {dz:g} m, "
            f"{self.speed.min():.0f}–{self.speed.max():.0f} m/s"
        )

    def cropped(self, x: Pair, z: Pair) -> "VelocityModel":
        """The fewest of its own nodes that cover these (from, to) ranges."""
        spans = []
        for start, end in self._in_cells(x, z):
            first = math.floor(start + SLACK)
            spans.append(slice(first, max(math.ceil(end - SLACK), first + 1) + 1))
        columns, rows = spans
        corner = float(self.axes["x"][columns.start]), float(self.axes["z"][rows.start])
        return replace(self, speed=self.speed[rows, columns], origin=corner)

    def cut(self, x: Pair, z: Pair, least: tuple[int, int]) -> "VelocityModel":
        """Exactly these ranges.

        If they end between nodes, it is interpolated onto new ones, which are no further apart
        and number at `least` (nz, nx).
        """
        crop = self.cropped(x, z)
        cells = np.array(crop._in_cells(x, z))
        if abs(cells - cells.round()).max() <= SLACK:
            return crop
        from wavecast.grid import hats  # SciPy's splines are slow to import

        counts = np.maximum(np.ceil(cells[:, 1] - cells[:, 0] - SLACK).astype(int) + 1, least[::-1])
        along_x, along_z = (
            hats(old, np.linspace(start, end, new) / (old - 1))
            for (start, end), old, new in zip(cells, crop.speed.shape[::-1], counts, strict=True)
        )
        speed = along_z @ crop.speed @ along_x.T
        spacing = (x[1] - x[0]) / (speed.shape[1] - 1), (z[1] - z[0]) / (len(speed) - 1)
        return replace(self, speed=speed, spacing=spacing, origin=(x[0], z[0]))

    def scaled_onto(self, extent: Pair) -> "VelocityModel":
        """The same speeds over a domain of another size, with its corner at (0, 0)."""
        nz, nx = self.speed.shape
        spacing = extent[0] / (nx - 1), extent[1] / (nz - 1)
        return replace(
            self, spacing=spacing, origin=(0.0, 0.0), about=self.about | {"scaled": True}
        )

    def _in_cells(self, x: Pair, z: Pair) -> list[Pair]:
        spans = []
        for axis, ends, step in zip("xz", (x, z), self.spacing, strict=True):
            nodes = self.axes[axis]
            start, end = ((each - nodes[0]) / step for each in ends)
            if not (start >= -SLACK and start + 2 * SLACK < end <= len(nodes) - 1 + SLACK):
                raise ValueError(
                    f"The window's {axis} runs from {ends[0]:g} to {ends[1]:g} m, but must rise, "
                    f"and lie within the model's {nodes[0]:g} to {nodes[-1]:g} m."
                )
            spans.append((max(start, 0), min(end, len(nodes) - 1)))
        return spans
