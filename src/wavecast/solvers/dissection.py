"""The order of elimination: a tree of dense fronts, by nested dissection of the elements.

Leaves are the mesh's elements and edges. A front sums what its children leave, eliminates the
unknowns that no front outside it holds, and passes the rest up. Only fronts with an
edge below them are complex. This depends on the mesh alone, so a batch shares it.
"""

from typing import NamedTuple

import numpy as np

from wavecast.simd import PAD, kernel, padded
from wavecast.solvers.mesh import Indices, Mesh

# Columns of the table of fronts. Children come before their parent.
(
    PARENT,  # -1 at the root
    ELEMENT,  # how many elements come before this one, or -1 for other fronts
    EDGE,  # which edge this leaf is, or -1
    FIRST_CHILD,  # 1 if no sibling comes earlier
    SIZE,  # unknowns
    PIVOTS,  # how many of them, from the first on, are eliminated here
    PLANES,  # 1 if real, 2 if complex: each row is its real parts, then its imaginary parts
    WIDTH,  # SIZE, padded
    LISTED_AT,  # where its entries start in `unknowns`, `targets` and `runs`
    FRONT_AT,  # where it is summed in the work space
    FACTOR_AT,  # where its eliminated rows are kept
) = range(11)

# Merging this few elements at once costs less than moving their matrices through more fronts.
SMALLEST_BOX = 2


class Dissection(NamedTuple):
    fronts: Indices
    unknowns: Indices  # places in the mesh's grid
    targets: Indices  # places in the parent front; -1 on the free surface
    runs: Indices  # how many entries from this one on have consecutive targets
    elements: Indices  # in the order of their fronts
    homes: Indices  # for each place of the grid, the front that eliminates it, or -1
    front_numbers: int
    factor_numbers: int


def dissect(mesh: Mesh) -> Dissection:
    parent, element, edge, depth = _tree(mesh)
    blocks = [(element, mesh.element_unknowns), (edge, mesh.edge_unknowns)]
    leaf = np.concatenate([np.flatnonzero(which >= 0).repeat(u.shape[1]) for which, u in blocks])
    unknown = np.concatenate([u[which[which >= 0]].ravel() for which, u in blocks])
    slot = np.concatenate([np.tile(np.arange(u.shape[1]), len(u)) for _, u in blocks])
    homes = np.full(mesh.shape[0] * mesh.shape[1], -1)
    # An edge eliminates nothing itself.
    _find_homes(parent, np.where(edge >= 0, parent, np.arange(len(parent)))[leaf], unknown, homes)
    homes[: mesh.shape[1]] = -1  # the free surface

    # Inner fronts list their unknowns in the order of elimination, so that a child's upper
    # triangle lands in its parent's.
    home = homes[unknown]
    rising = np.flatnonzero(home > leaf)
    rising = rising[np.argsort(home[rising] * len(homes) + unknown[rising])]
    leaf_sizes = np.bincount(leaf, minlength=len(parent))

    def lists(starts: Indices, length: int) -> tuple[Indices, Indices, Indices]:
        sizes, unknowns, targets = leaf_sizes.copy(), np.empty(length, np.intp), np.full(length, -1)
        newest, entries = np.full_like(parent, -1), (rising, leaf, slot, unknown)
        _climb(parent, homes, *entries, starts, sizes, unknowns, targets, newest)
        return sizes, unknowns, targets

    sizes, _, _ = lists(np.zeros_like(parent), len(leaf))  # only to count
    starts = np.cumsum(sizes) - sizes
    _, unknowns, targets = lists(starts, int(sizes.sum()))
    unknowns[starts[leaf] + slot] = unknown

    table = np.zeros((len(parent), FACTOR_AT + 1), np.intp)
    table[:, PARENT], table[:, EDGE] = parent, edge
    table[:, ELEMENT] = np.cumsum(element >= 0) * (element >= 0) - 1
    table[np.unique(parent, return_index=True)[1], FIRST_CHILD] = 1
    table[:, SIZE], table[:, LISTED_AT] = sizes, starts
    table[:, PIVOTS] = np.bincount(homes + 1, minlength=len(parent) + 1)[1:]
    table[:, PLANES] = 1 + with_ancestors(parent, edge >= 0)
    runs = np.ones_like(targets)
    _count_runs(starts, sizes, targets, runs)
    numbers = _lay_out(table, depth)
    return Dissection(table, unknowns, targets, runs, element[element >= 0], homes, *numbers)


def with_ancestors(parent: Indices, chosen: np.ndarray) -> np.ndarray:
    """The mask of chosen fronts, widened to all fronts above them."""
    mask, fronts = np.zeros(len(parent), bool), np.flatnonzero(chosen)
    while len(fronts):
        mask[fronts] = True
        fronts = np.unique(parent[fronts])
        fronts = fronts[fronts >= 0]
    return mask


def _tree(mesh: Mesh) -> Indices:
    """Rows of parent, element, edge and depth, with a column for each front."""
    cells, edges = mesh.cell_elements, np.argsort(mesh.edge_cells, kind="stable")
    first_edge = np.searchsorted(mesh.edge_cells[edges], np.arange(cells.size + 1))
    fronts = np.empty((4, 3 * cells.size + len(edges)), np.intp)
    boxes = np.empty((cells.size, 6), np.intp)
    count = _halve(cells, edges, first_edge, boxes, fronts)
    fronts = fronts[:, count - 1 :: -1].copy()
    fronts[0, :-1] = count - 1 - fronts[0, :-1]
    return fronts


@kernel
def _halve(
    cells: Indices, edges: Indices, first_edge: Indices, boxes: Indices, fronts: Indices
) -> int:
    """List the fronts backwards, from the root, and count them. `boxes` is a stack."""

    def add(count: int, parent: int, element: int, edge: int, depth: int) -> int:
        for row, value in enumerate((parent, element, edge, depth)):
            fronts[row, count] = value
        return count + 1

    def push(waiting: int, box: tuple[int, ...]) -> int:
        for column, value in enumerate(box):
            boxes[waiting, column] = value
        return waiting + 1

    rows, columns = cells.shape
    count, waiting = 0, push(0, (0, rows, 0, columns, -1, 0))
    while waiting:
        waiting -= 1
        top, bottom, left, right, parent, depth = boxes[waiting]
        merged, count = count, add(count, parent, -1, -1, depth)
        height, width, depth = bottom - top, right - left, depth + 1
        if height * width <= SMALLEST_BOX:
            for i in range(bottom - 1, top - 1, -1):
                start, stop = first_edge[i * columns + left], first_edge[i * columns + right]
                for k in range(stop - 1, start - 1, -1):
                    count = add(count, merged, -1, edges[k], depth)
            for i in range(bottom - 1, top - 1, -1):
                for j in range(right - 1, left - 1, -1):
                    if cells[i, j] >= 0:
                        count = add(count, merged, cells[i, j], -1, depth)
        elif height >= width:  # on a tie, keep a line of receivers on one side of the cut
            waiting = push(waiting, (top, top + height // 2, left, right, merged, depth))
            waiting = push(waiting, (top + height // 2, bottom, left, right, merged, depth))
        else:
            waiting = push(waiting, (top, bottom, left, left + width // 2, merged, depth))
            waiting = push(waiting, (top, bottom, left + width // 2, right, merged, depth))
    return count


@kernel
def _find_homes(parent: Indices, holder: Indices, unknown: Indices, homes: Indices) -> None:
    """For each unknown, the lowest front above all its holders."""
    for entry in range(len(unknown)):
        front, other = holder[entry], homes[unknown[entry]]
        while other >= 0 and other != front:
            front, other = parent[min(front, other)], max(front, other)
        homes[unknown[entry]] = front


@kernel
def _climb(
    parent: Indices,
    homes: Indices,
    entries: Indices,
    leaf: Indices,
    slot: Indices,
    unknown: Indices,
    starts: Indices,
    sizes: Indices,
    unknowns: Indices,
    targets: Indices,
    newest: Indices,
) -> None:
    """Append these entries of the leaves to each front on the way to their homes."""
    for entry in entries:
        front, place, own = leaf[entry], starts[leaf[entry]] + slot[entry], unknown[entry]
        is_new = True
        while is_new and front != homes[own]:
            front = parent[front]
            is_new, newest[front] = newest[front] != own, own
            sizes[front] += is_new
            targets[place] = sizes[front] - 1
            place = starts[front] + sizes[front] - 1
            unknowns[place] = own


@kernel
def _count_runs(starts: Indices, sizes: Indices, targets: Indices, runs: Indices) -> None:
    for front in range(len(starts)):
        for i in range(starts[front] + sizes[front] - 2, starts[front] - 1, -1):
            if targets[i + 1] == targets[i] + 1:
                runs[i] += runs[i + 1]


def _lay_out(table: Indices, depth: Indices) -> tuple[int, int]:
    """Fill in where each front lies in memory, and return the sizes of the two buffers."""
    width = padded(table[:, SIZE])
    # Rows a large power of two apart would fight over a few cache sets.
    table[:, WIDTH] = width + PAD * (width % (8 * PAD) == 0)
    row = table[:, WIDTH] * table[:, PLANES]
    # A front joins its parent as soon as it is done, so one at each depth is alive at a time.
    largest = np.zeros(depth.max() + 1, np.intp)
    np.maximum.at(largest, depth, table[:, SIZE] * row + PAD)
    table[:, FRONT_AT] = (np.cumsum(largest) - largest)[depth]
    kept = table[:, PIVOTS] * row * (table[:, ELEMENT] < 0)  # condensation keeps its own
    table[:, FACTOR_AT] = np.cumsum(kept) - kept
    # Products read whole tiles, past the last row.
    return int(largest.sum()), int(kept.sum() + PAD * row.max())
