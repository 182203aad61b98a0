"""The fronts that lie between some loaded unknowns and some wanted ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavecast.solvers import dissection as d
from wavecast.solvers.mesh import Indices


class Route(NamedTuple):
    upward: Indices  # the fronts that a load reaches, children first
    downward: Indices  # those that a wanted unknown needs, parents first
    row_of: Indices  # for each place of the grid: a row for it, or 0 if it is not on the route
    rows: int
    loaded: Indices  # rows of (source, place in its load, row)
    wanted: Indices  # rows of (place among the wanted, row)
    returning: Indices  # `upward` for loads at the wanted places, if the route is reversible


def route(tree: d.Dissection, loaded: Indices, wanted: Indices, reversible: bool = False) -> Route:
    """`loaded` is (sources, places in the grid), and `wanted` a list of places.

    A reversible route also takes loads at the wanted places. It solves for everything but the
    interiors of the elements that hold neither kind of place.
    """
    fronts = tree.fronts

    def above(places: Indices) -> NDArray[np.bool_]:
        chosen = np.zeros(len(fronts) + 1, bool)  # the last stands for no front
        chosen[tree.homes[places]] = True
        return d.with_ancestors(fronts[:, d.PARENT], chosen[:-1])

    upward, downward = above(loaded), above(wanted)
    returning = np.flatnonzero(downward)
    if reversible:
        downward |= upward | (fronts[:, d.ELEMENT] < 0) & (fronts[:, d.PIVOTS] > 0)
    used = np.flatnonzero(np.append(upward | downward, False)[tree.homes])
    descending = np.flatnonzero(downward)[::-1].copy()
    row_of = np.zeros(len(tree.homes), np.intp)
    row_of[used] = np.arange(1, len(used) + 1)
    load_rows, wanted_rows = row_of[loaded], row_of[wanted]
    return Route(
        np.flatnonzero(upward),
        descending,
        row_of,
        len(used) + 1,
        np.column_stack([*np.nonzero(load_rows), load_rows[load_rows > 0]]),
        np.column_stack([*np.nonzero(wanted_rows), wanted_rows[wanted_rows > 0]]),
        returning,
    )
