"""One axis of born's grid: nearly uniform nodes that keep the accuracy of Gauss-Lobatto ones.

The basis functions are Lagrange polynomials in ξ, and x ∝ arcsin(α ξ) (Kosloff and Tal-Ezer,
1993). Unmapped, the nodes would crowd at the ends and lie π/2 times too far apart in the middle.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial import legendre
from scipy.linalg import eigh
from scipy.special import eval_legendre, roots_jacobi

from wavecast.grid import Matrix

# The map's singularity limits accuracy to about exp(-MAP_MARGIN); more crowds the ends again.
MAP_MARGIN = 9.0


class Axis:
    """`count` unknowns over `length` m. With `free_start`, one more node at 0 holds the value 0.

    Attributes:
        positions: Of the unknowns, in m.
        weights: The diagonal mass matrix, in m.
        stiffness: ∫ φᵢ' φⱼ'.
        ends: 1 at the nodes on absorbing sides, else 0.
    """

    def __init__(self, count: int, length: float, *, free_start: bool):
        self.length, self.step, self._first = length, length / count, int(free_start)
        degree = count - 1 + self._first
        self._alpha = 1 / np.cosh(MAP_MARGIN / degree)
        xi = np.r_[-1, roots_jacobi(degree - 1, 1, 1)[0], 1]
        # The nodes' functions in Legendre polynomials.
        self._series = np.linalg.inv(legendre.legvander(xi, degree))
        slopes = legendre.legvander(xi, degree - 1) @ legendre.legder(self._series[:, -count:])
        lobatto = 2 / (degree * (degree + 1) * eval_legendre(degree, xi) ** 2)
        stretch = self._alpha / np.sqrt(1 - (self._alpha * xi) ** 2)
        stretch *= length / 2 / np.arcsin(self._alpha)
        self.weights = (lobatto * stretch)[-count:]
        self.positions = (
            length / 2 * (1 + np.arcsin(self._alpha * xi[-count:]) / np.arcsin(self._alpha))
        )
        self.stiffness = slopes.T * (lobatto / stretch) @ slopes
        self.ends = np.r_[not free_start, np.zeros(count - 2), 1]

    def cardinals(self, positions: Matrix) -> Matrix:
        """(positions, nodes): the function of every node, that on the free surface included."""
        xi = np.sin((2 * positions / self.length - 1) * np.arcsin(self._alpha)) / self._alpha
        return legendre.legvander(xi, len(self._series) - 1) @ self._series

    def values(self, positions: Matrix) -> Matrix:
        """(positions, unknowns): the basis functions."""
        values = self.cardinals(positions)[:, self._first :]
        # Exactly, not to rounding, on the free surface.
        return values * (positions > 0)[:, None] if self._first else values

    def modes(self, robin: float = 0) -> tuple[Matrix, Matrix]:
        """Eigenvalues and orthonormal vectors of -d²/dx², with ∂ₙu = robin u on absorbing sides."""
        return eigh(self.stiffness - np.diag(robin * self.ends), np.diag(self.weights))

    def mirrored_modes(self) -> tuple[Matrix, Matrix]:
        """`modes()` of a symmetric axis: the even ones, then the odd ones."""
        half = len(self.weights) // 2
        values, vectors = [], []
        for sign in (1, -1):
            unfold = np.vstack([np.eye(half), sign * np.eye(half)[::-1]])
            found = eigh(unfold.T @ self.stiffness @ unfold, np.diag(2 * self.weights[:half]))
            values.append(found[0])
            vectors.append(unfold @ found[1])
        return np.concatenate(values), np.hstack(vectors)


@lru_cache(maxsize=32)
def axis(count: int, length: float, *, free_start: bool) -> Axis:
    return Axis(count, length, free_start=free_start)
