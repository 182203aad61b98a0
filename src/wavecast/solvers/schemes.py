"""The three discretisations, each given by its one-dimensional element on [0, 1].

On a rectangle all three have the matrix Kz ⊗ Mx + Mz ⊗ Kx - (mass weighted by k²), with K the
stiffness and M the mass of the 1-D element, so everything else in the solver is shared.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

type Array = NDArray[np.floating]

# Finite differences are eliminated in square patches of this many steps, which fill whole vectors.
PATCH_STEPS = 7


@dataclass(frozen=True, eq=False)
class Scheme:
    """A 1-D element, with slots for its unknowns; the first and last are shared with neighbours.

    Attributes:
        stiffness: (slots, slots), for an element of unit length.
        basis: Points -> (points, slots), the pressure that each unknown stands for.
        nodes: Where products of basis functions are sampled to integrate them.
        cardinals: Points -> (points, nodes). Against a coefficient f, a node has the quadrature
            weight ∫ f cardinal, so that f need not be smooth inside the element.
        weights: The nodes' weights for f = 1.
        pieces: Ends of the intervals on which the cardinals are polynomials.
        has_corners: Whether an unknown sits where the shared slots of two axes meet.
        probes: How many slots, just before the last, stay out of the factorised system. They hold
            finer functions, with which `correction` measures the error.
    """

    stiffness: Array
    basis: Callable[[Array], Array]
    nodes: Array
    cardinals: Callable[[Array], Array]
    weights: Array
    pieces: Array
    has_corners: bool = True
    probes: int = 0

    @cached_property
    def solved(self) -> NDArray[np.intp]:
        """The slots that are not probes."""
        return np.r_[: self.slots - 1 - self.probes, self.slots - 1]

    @property
    def slots(self) -> int:
        return len(self.stiffness)

    @property
    def steps(self) -> int:
        """How many solved unknowns each element adds to an axis."""
        return self.slots - 1 - self.probes

    @cached_property
    def mass(self) -> Array:
        values = self.basis(self.nodes)
        return values.T * self.weights @ values


@cache
def gauss(count: int) -> tuple[Array, Array]:
    """Gauss–Legendre points and weights on [0, 1]."""
    points, weights = legendre.leggauss(count)
    return (points + 1) / 2, weights / 2


def lagrange(nodes: Array, points: Array, derivative: int = 0) -> Array:
    """(points, nodes): the polynomials that are 1 at one node of [0, 1] and 0 at the others."""
    coefficients = np.linalg.inv(legendre.legvander(2 * nodes - 1, len(nodes) - 1))
    coefficients = legendre.legder(coefficients, derivative, scl=2)
    return np.dot(legendre.legvander(2 * points - 1, len(coefficients) - 1), coefficients)


def _polynomial_scheme(
    order: int, stiffness: Array, basis: Callable[[Array], Array], **kind: Any
) -> Scheme:
    # These nodes interpolate any product of two polynomials of this order exactly.
    nodes, weights = gauss(2 * order + 2)
    ends = np.array([0.0, 1.0])
    return Scheme(stiffness, basis, nodes, partial(lagrange, nodes), weights, ends, **kind)


@cache
def spectral_elements(order: int, probes: int = 0) -> Scheme:
    """Continuous Galerkin elements on Gauss–Lobatto points. Error O(h^(order + 1)).

    The probes are the integrals of the next few Legendre polynomials, which vanish at both
    ends, mixed so that their own mass and stiffness are diagonal.
    """
    degree = order + probes
    inner = legendre.Legendre.basis(order).deriv().roots().real
    nodal = np.linalg.inv(legendre.legvander(np.r_[-1, inner, 1], order))
    nodal = np.pad(nodal, ((0, probes), (0, 0)))
    bubbles = legendre.legint(np.diag(np.sqrt(2 * np.arange(degree) + 1))[:, order:], lbnd=-1)
    _, mixing = np.linalg.eigh(bubbles.T / (2 * np.arange(degree + 1) + 1) @ bubbles)
    coefficients = np.column_stack([nodal[:, :-1], bubbles @ mixing, nodal[:, -1]])

    def basis(at: Array, derivative: int = 0) -> Array:
        return legendre.legval(2 * at - 1, legendre.legder(coefficients, derivative, scl=2)).T

    points, weights = gauss(degree)
    slopes = basis(points, derivative=1)
    return _polynomial_scheme(order, slopes.T * weights @ slopes, basis, probes=probes)


@cache
def hdg(order: int) -> Scheme:
    """Hybridizable discontinuous Galerkin elements. Error O(h^(order + 1)).

    The pressure p and its gradient q are polynomials of their element alone. Neighbours meet
    only through a trace λ on each face, which the flux q·n - τ (p - λ) must cross unchanged:

        (q, r) = -(p, r') + [λ r n]                 for each polynomial r,
        (q, v') - [(q n - τ (p - λ)) v] - (k² p, v) = (f, v)     for each polynomial v.

    The first line gives q from (λ, p), and leaves the symmetric form (q, q) + τ [(p - λ)²].
    Static condensation of p is then the first level of the elimination. τ is real, which keeps
    that level in real arithmetic.
    """
    points, weights = gauss(order + 1)
    left, right = lagrange(points, np.array([0.0, 1.0]))
    slopes = lagrange(points, points, derivative=1)
    gradient = np.column_stack([-left, -slopes.T * weights, right]) / weights[:, None]
    jumps = np.array([[-1, *left, 0], [0, *right, -1]])
    tau = order + 1
    stiffness = gradient.T * weights @ gradient + tau * jumps.T @ jumps

    def basis(at: Array) -> Array:
        return np.pad(lagrange(points, at), ((0, 0), (1, 1)))

    return _polynomial_scheme(order, stiffness, basis, has_corners=False)


@cache
def finite_differences() -> Scheme:
    """The compact nine-point stencil. Error O(h²); the phase, which dominates, is O(h⁴).

    Along an axis, the second difference [-1, 2, -1] / h² is paired with the average
    [1, 10, 1] / 12. Two nodes a step, √(1/6) steps either side of its middle, give that average;
    each takes the mean k² of its half step.
    """
    steps = PATCH_STEPS
    differences = np.diff(np.eye(steps + 1), axis=0)
    nodes = (np.arange(steps)[:, None] + 0.5 + np.array([-1, 1]) / np.sqrt(6)).ravel() / steps

    def basis(at: Array) -> Array:
        return np.maximum(0, 1 - abs(steps * at[:, None] - np.arange(steps + 1)))

    def cardinals(at: Array) -> Array:
        return np.eye(2 * steps)[np.minimum(2 * steps * at, 2 * steps - 1).astype(int)]

    weights, pieces = np.full(2 * steps, 0.5 / steps), np.linspace(0, 1, 2 * steps + 1)
    return Scheme(steps * differences.T @ differences, basis, nodes, cardinals, weights, pieces)
