"""Right-hand sides for the smooth part G - S of each source's field (see `near_field`).

    load(v) = ∫ [exp(κ² T) H_T + (k² - κ²) S] v + ∮ (i k S - ∂S/∂n) v

Each lives on a patch of elements around its source. The 1-D kernels are projected on the
nodes once; a medium then costs a few small products.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers.mesh import Axis
from wavecast.solvers.near_field import IMAGE_TERMS, heat_kernel
from wavecast.solvers.schemes import Array, gauss
from wavecast.solvers.system import Discretisation, System


class _AxisPatches:
    """One axis of every source's patch. All patches have the same count of elements."""

    def __init__(
        self, axis: Axis, sources: Array, times: Array, reach: float, dtype: Any, free_start: bool
    ) -> None:
        first, _ = axis.locate(np.maximum(sources - reach, 0))
        last, _ = axis.locate(sources + reach)
        count = int((last - first).max()) + 1
        first = np.minimum(first, axis.elements - count)
        patch = Axis(axis.scheme, count * axis.step, count)
        self.nodes = first[:, None] * len(axis.scheme.nodes) + np.arange(patch.nodes)
        self.slots = axis.element_slots[first, :1] + np.arange(patch.slots)
        self.node_weights = patch.node_weights.astype(dtype)
        self.basis = patch.values_at_nodes().toarray().astype(dtype)
        self.at_start = np.flatnonzero((sources < reach) & (not free_start))
        self.at_end = np.flatnonzero(axis.length - sources < reach)

        def kernel(positions: Array, source: float) -> Array:
            return heat_kernel(positions, source, times, axis.length, free_start=free_start)

        def projected(source: float, start: float) -> Array:
            # Intervals halve towards the source, down to the narrowest kernel.
            halvings = np.arange(np.log2(reach / np.sqrt(times.min())))
            offsets = np.outer([-1, 1], reach / 2**halvings).ravel()
            breaks = np.r_[0, patch.length, (source - start + offsets).clip(0, patch.length)]
            points, integrals = patch.quadrature(breaks, max(6, len(axis.scheme.nodes) // 2 + 2))
            values = kernel(start + points, source).reshape(-1, len(points))
            nodal = (integrals @ values.T).T / patch.node_weights
            return nodal.reshape(IMAGE_TERMS, len(times), -1)

        # Sources in a line share one coordinate.
        distinct, example, which = np.unique(sources, return_index=True, return_inverse=True)
        starts, ends = first[example] * axis.step, np.array([0, axis.length])
        inside = np.array([projected(s, start) for s, start in zip(distinct, starts, strict=True)])
        tables = np.concatenate([inside, [kernel(ends, source) for source in distinct]], axis=-1)
        # Subnormal numbers are slow, and these are far below rounding.
        tables[abs(tables) < 1e-15 * abs(tables).max()] = 0
        self._tables = tables[which].astype(dtype)

    def kernels(self, i_kappa: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """(sources, times, places): H at the nodes; H and its outward slope at the two ends."""
        factor, tables = i_kappa[:, None, None], self._tables
        first_order = tables[:, 0] + factor * tables[:, 1]
        whole = first_order + factor**2 * tables[:, 2]
        return whole[..., :-2], whole[..., -2:], factor * first_order[..., -2:]


class Loads:
    """The loads of some sources, rows of (x, z) in m, on one discretisation."""

    def __init__(
        self, discretisation: Discretisation, sources: Array, width: float, reach: float
    ) -> None:
        mesh, dtype = discretisation.mesh, discretisation.dtype
        # t = T u⁴ crowds the points towards 0, where the kernel changes on the scale of the nodes.
        places, weights = gauss(10)
        times = width**2 / 4 * np.r_[places**4, 1]
        self._times = times.astype(dtype)
        self._time_weights = (width**2 * np.r_[places**3 * weights, 0]).astype(dtype)
        z = _AxisPatches(mesh.z, sources[:, 1], times, reach, dtype, free_start=True)
        x = _AxisPatches(mesh.x, sources[:, 0], times, reach, dtype, free_start=False)
        self._z, self._x, self._side_nodes = z, x, mesh.z.nodes
        self._areas = np.outer(z.node_weights, x.node_weights)
        #: (sources, z slots, x slots): where each entry of a load lies in the mesh's grid.
        self.places = z.slots[:, :, None] * mesh.shape[1] + x.slots[:, None, :]

    def __call__(self, system: System, kappa: Array) -> NDArray[Any]:
        """Complex, shaped like `places`. `kappa` is the wavenumber at each source."""
        z, x = self._z, self._x
        kappa = kappa.astype(system.weights.dtype)
        growth = np.exp(kappa[:, None] ** 2 * self._times)[..., None]
        weights = growth * self._time_weights[:, None]
        (down, *z_ends), (across, *x_ends) = z.kernels(1j * kappa), x.kernels(1j * kappa)

        windows = np.lib.stride_tricks.sliding_window_view(system.weights, self._areas.shape)
        contrast = windows[z.nodes[:, 0], x.nodes[:, 0]] - kappa[:, None, None] ** 2 * self._areas
        density = (down * weights).mT @ across
        density *= contrast
        load = z.basis.T @ density @ x.basis
        # The last time is T itself.
        z_smooth = (growth[:, -1] * down[:, -1] * z.node_weights) @ z.basis
        x_smooth = (across[:, -1] * x.node_weights) @ x.basis
        load += z_smooth[:, :, None] * x_smooth[:, None, :]

        sides = (
            (x.at_start, 0, x_ends, z, down, 0, load[:, :, 0]),
            (x.at_end, 1, x_ends, z, down, self._side_nodes, load[:, :, -1]),
            (z.at_end, 1, z_ends, x, across, 2 * self._side_nodes, load[:, -1, :]),
        )
        for near, end, (values, slopes), along, kernel, first_node, on_side in sides:
            if len(near):
                weighted = weights[near] * kernel[near]
                field = (values[near, :, end, None] * weighted).sum(axis=1)
                slope = (slopes[near, :, end, None] * weighted).sum(axis=1)
                k = system.side_weights[first_node + along.nodes[near]]
                on_side[near] += (1j * k * field - along.node_weights * slope) @ along.basis
        return load
