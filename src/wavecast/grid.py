"""Moving fields between uniform grids that span one domain, edges included.

Every move is one small matrix an axis, `along_z @ field @ along_x.T`, so the same matrices serve
NumPy arrays and differentiable tensors.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import BSpline, make_interp_spline
from scipy.sparse import csr_array

from wavecast.arguments import checked_choice

type Matrix = NDArray[np.float64]


def interpolation_matrix(nodes: int, points: ArrayLike, degree: int) -> Matrix:
    """(points, nodes): evaluates the interpolating spline at `points`, fractions of the axis."""
    spline = make_interp_spline(np.linspace(0, 1, nodes), np.eye(nodes), min(degree, nodes - 1))
    return spline(points)


def hats(nodes: int, points: NDArray[np.floating]) -> csr_array:
    """(points, nodes): linear interpolation, kept sparse because both counts can be large."""
    return BSpline.design_matrix(points, np.r_[0, np.linspace(0, 1, nodes), 1], 1)


def point_samples(old: int, new: int) -> Matrix:
    """(new, old): the piecewise linear function's values at the new nodes."""
    return hats(old, np.linspace(0, 1, new)).toarray()


def block_means(old: int, new: int) -> Matrix:
    """(new, old): means over equal runs of values; pairs when halving.

    A value that two runs share is split between them.
    """
    edges = np.arange(new + 1)[:, None] * old / new
    return np.diff(np.clip(edges - np.arange(old), 0, 1), axis=0) * new / old


def l2_projection(old: int, new: int) -> Matrix:
    """(new, old): the piecewise linear function on the new nodes that is nearest in L²."""
    # Between the nodes of both grids the integrands are quadratic, so two Gauss points are exact.
    breaks = np.union1d(np.linspace(0, 1, old), np.linspace(0, 1, new))
    half = np.diff(breaks)[:, None] / 2
    points = (breaks[:-1, None] + half * (1 + np.array([-1, 1]) / np.sqrt(3))).ravel()
    new_hats = hats(new, points)
    weighted = new_hats.T * np.repeat(half, 2)
    mass, overlap = weighted @ new_hats, weighted @ hats(old, points)
    return np.linalg.solve(mass.toarray(), overlap.toarray())


REDUCTIONS: dict[str, Callable[[int, int], Matrix]] = {
    "mean": block_means,
    "point": point_samples,
    "l2": l2_projection,
}


def reduction_matrix(old: int, new: int, method: str) -> Matrix:
    """(new, old): one of `REDUCTIONS`."""
    return REDUCTIONS[checked_choice(method, "reduction", REDUCTIONS)](old, new)


def restoring_matrix(old: int, new: int, method: str) -> Matrix:
    """(old, new): from reduced values to the cubic spline on the old nodes that reduces to them.

    Block means, for one, are not values at the new nodes: they lie further in, and are smoother.
    """
    splines = interpolation_matrix(new, np.linspace(0, 1, old), 3)
    return splines @ np.linalg.pinv(reduction_matrix(old, new, method) @ splines, rcond=1e-3)


def resampling_matrix(old: int, new: int) -> Matrix:
    """(new, old): interpolates onto a finer grid; projects onto a coarser one, against aliasing."""
    return point_samples(old, new) if new >= old else l2_projection(old, new)
