"""A perfectly matched layer: the model continued outwards, then in complex coordinates.

Across the layer, linear elements are integrated by the midpoint rule. Such a sheet, of any
complex thickness t, has exactly the impedance of the medium beyond it, so it reflects nothing. A
wave of normal wavenumber ξ crosses it times (2 + iξt) / (2 - iξt). With t at 45°, that damps
travelling and evanescent waves alike, most of all where |ξt| = 2.

So the layer adds no error of discretisation, and its echo is known before the solve. Its sheets
are grouped in complex blocks of an element's size, which stand in for the absorbing edges.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavecast.simd import kernel
from wavecast.solvers.mesh import Axis, Mesh

TURN = np.exp(0.25j * np.pi)
# Waves down to this phase across the domain count in full: strata at resonance can make one strong.
FLATTEST = 0.01


@lru_cache
def thicknesses(span: float, highest: float, echo: float, block: int) -> tuple[float, ...]:
    """In m, thinnest first: whole blocks of sheets, and one sheet that ends on a wall.

    Each is tuned to the wave that those before it return most strongly. A wave counts by its
    phase across the domain's span. A steep one may outweigh the direct field by that much, where
    the free surface nearly cancels it; the very flattest carry as little as its square.
    """
    phase = np.geomspace(min(FLATTEST, math.sqrt(echo)), highest * span, 500)
    returned = np.where(phase < FLATTEST, phase**2, np.maximum(phase, 1))
    tuned: list[float] = []
    while returned.max() > echo or len(tuned) <= block or (len(tuned) - 1) % block:
        tuned.append(worst := phase[returned.argmax()])
        returned *= abs((worst + 1j * TURN * phase) / (worst - 1j * TURN * phase)) ** 2
    return tuple(sorted(2 * span / worst for worst in tuned))


def block_matrices(mesh: Mesh, edges: NDArray[Any], corner_k: NDArray[Any]) -> NDArray[Any]:
    """A on each of `mesh.edge_places`, from the edges' -∮ k² φ φ and k in the bottom corners."""
    solved = mesh.scheme.solved
    stiffness, mass = _sheets(TURN * np.array(mesh.layer), mesh.scheme.steps)

    def along(axis: Axis, side: NDArray[Any]) -> NDArray[Any]:
        own = np.broadcast_arrays(
            mesh.scheme.mass * axis.step, mesh.scheme.stiffness / axis.step + side
        )
        return np.stack(own, axis=1)[..., solved[:, None], solved]

    left, right, bottom = np.split(edges, [mesh.z.elements, 2 * mesh.z.elements])
    left_corner, right_corner = (np.stack([mass, stiffness - k**2 * mass], 1) for k in corner_k)
    rim = along(mesh.z, left), left_corner, along(mesh.z, right), right_corner
    dtype = np.result_type(edges, 1j)
    matrices = np.empty((*mesh.edge_places.shape, len(solved) ** 2), dtype)
    _kronecker_sums(
        np.ascontiguousarray(np.concatenate([*rim, along(mesh.x, bottom)]), dtype),
        np.stack([stiffness, mass], axis=1).astype(dtype),
        matrices,
    )
    return matrices


def _sheets(thickness: NDArray[Any], block: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The stiffness and the mass across the layer: (blocks, slots, slots), outwards."""

    def summed(weights: NDArray[Any], sign: int) -> NDArray[Any]:
        pairs = np.eye(block, block + 1) + sign * np.eye(block, block + 1, 1)
        blocks = np.einsum("bs,si,sj->bij", weights[:-1].reshape(-1, block), pairs, pairs)
        blocks[-1, -1, -1] += weights[-1]  # the wall holds the last sheet's far end at 0
        return blocks

    return summed(1 / thickness, -1), summed(thickness / 4, 1)


@kernel
def _kronecker_sums(along: NDArray[Any], across: NDArray[Any], out: NDArray[Any]) -> None:
    """For each pair of matrices along the rim and each pair across it: A₀ ⊗ B₀ + A₁ ⊗ B₁."""
    size = along.shape[2]
    for block in range(len(out)):
        a, b = along[block // len(across)], across[block % len(across)]
        for row in range(size * size):
            i, m = divmod(row, size)
            for j in range(size):
                first, second = a[0, i, j], a[1, i, j]
                for n in range(size):
                    out[block, row, j * size + n] = first * b[0, m, n] + second * b[1, m, n]
