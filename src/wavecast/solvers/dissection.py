"""The order of elimination: a tree of dense fronts, by nested dissection of the elements.

Leaves are the mesh's elements and edges. A front sums what its children leave, eliminates the
unknowns that no front outside it holds, and passes the rest up. Only fronts with an
edge below them are complex. This depends on the mesh alone, so a batch shares it.
"""

from typing import NamedTuple

import numpy as np

from wavecast.simd import PAD, padded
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
    front_numbers: int
    factor_numbers: int


def dissect(mesh: Mesh) -> Dissection:
    parent, element, edge, depth = _tree(mesh)
    count = len(parent)
    blocks = [(element, mesh.element_unknowns), (edge, mesh.edge_unknowns)]
    leaf = np.concatenate([np.flatnonzero(which >= 0).repeat(u.shape[1]) for which, u in blocks])
    unknown = np.concatenate([u[which[which >= 0]].ravel() for which, u in blocks])
    grid_size = mesh.shape[0] * mesh.shape[1]
    # An edge eliminates nothing itself.
    lowest = np.where(edge[leaf] >= 0, parent[leaf], leaf)
    home = _common_ancestors(parent, lowest, unknown, grid_size)
    free = unknown >= mesh.shape[1]

    # Number the unknowns as they are eliminated. Inner fronts list theirs in that order, so a
    # child's upper triangle lands in its parent's.
    by_rank = np.argsort(home, kind="stable")
    rank = np.empty_like(by_rank)
    rank[by_rank] = np.arange(grid_size)
    rising = free & (home[unknown] != leaf)
    keys = _inner_entries(parent, home[by_rank], leaf[rising], rank[unknown[rising]])

    front = np.concatenate([leaf, keys // grid_size])
    order = np.argsort(front, kind="stable")
    front, unknowns = front[order], np.concatenate([unknown, by_rank[keys % grid_size]])[order]
    free = unknowns >= mesh.shape[1]
    is_pivot = free & (home[unknowns] == front)
    rising = free & ~is_pivot
    above = parent[front[rising]] * grid_size
    first_key = np.searchsorted(keys, np.arange(count) * grid_size)
    targets = np.full(len(front), -1)
    targets[rising] = (
        np.searchsorted(keys, above + rank[unknowns[rising]]) - first_key[parent[front[rising]]]
    )

    table = np.zeros((count, FACTOR_AT + 1), np.intp)
    table[:, PARENT], table[:, EDGE] = parent, edge
    table[:, ELEMENT] = np.cumsum(element >= 0) * (element >= 0) - 1
    table[np.unique(parent, return_index=True)[1], FIRST_CHILD] = 1
    table[:, SIZE] = np.bincount(front, minlength=count)
    table[:, PIVOTS] = np.bincount(front[is_pivot], minlength=count)
    table[:, PLANES] = 1 + with_ancestors(parent, edge >= 0)
    front_numbers, factor_numbers = _lay_out(table, depth)
    return Dissection(
        table,
        unknowns,
        targets,
        _runs(front, targets),
        element[element >= 0],
        front_numbers,
        factor_numbers,
    )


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
    edges_of: dict[int, list[int]] = {}
    for edge, cell in enumerate(mesh.edge_cells.tolist()):
        edges_of.setdefault(cell, []).append(edge)
    (rows, columns), element_in = mesh.cell_elements.shape, mesh.cell_elements.ravel().tolist()
    fronts: list[list[int]] = []

    def add(element: int, edge: int, depth: int) -> int:
        fronts.append([-1, element, edge, depth])
        return len(fronts) - 1

    def box(z: range, x: range, depth: int) -> int:
        if len(z) * len(x) <= SMALLEST_BOX:
            cells = [i * columns + j for i in z for j in x]
            children = [add(element_in[c], -1, depth + 1) for c in cells if element_in[c] >= 0]
            children += [add(-1, edge, depth + 1) for c in cells for edge in edges_of.get(c, ())]
        elif len(z) >= len(x):  # on a tie, keep a line of receivers on one side of the cut
            children = [box(half, x, depth + 1) for half in _halves(z)]
        else:
            children = [box(z, half, depth + 1) for half in _halves(x)]
        merged = add(-1, -1, depth)
        for child in children:
            fronts[child][0] = merged
        return merged

    box(range(rows), range(columns), 0)
    return np.array(fronts).T


def _halves(span: range) -> tuple[range, range]:
    middle = len(span) // 2
    return span[:middle], span[middle:]


def _common_ancestors(parent: Indices, leaf: Indices, unknown: Indices, size: int) -> Indices:
    """For each unknown, the lowest front above all the leaves that hold it."""
    home, last = np.full(size, len(parent)), np.zeros(size, np.intp)
    np.minimum.at(home, unknown, leaf)
    np.maximum.at(last, unknown, leaf)
    climbing = np.flatnonzero(home < last)
    while len(climbing):
        home[climbing] = parent[home[climbing]]
        climbing = climbing[home[climbing] < last[climbing]]
    return home


def _inner_entries(parent: Indices, home: Indices, front: Indices, rank: Indices) -> Indices:
    """Sorted keys, front × unknowns + rank, of each unknown's way from its leaves to its home."""
    keys = []
    while len(front):
        keys.append(_distinct(parent[front] * len(home) + rank))
        front, rank = np.divmod(keys[-1], len(home))
        rising = home[rank] != front
        front, rank = front[rising], rank[rising]
    return _distinct(np.concatenate(keys))


def _distinct(keys: Indices) -> Indices:
    # np.unique hashes integers, which is several times slower on these nearly sorted keys.
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _runs(front: Indices, targets: Indices) -> Indices:
    ends = np.flatnonzero(np.r_[(np.diff(targets) != 1) | (np.diff(front) != 0), True]) + 1
    return ends.repeat(np.diff(ends, prepend=0)) - np.arange(len(front))


def _lay_out(table: Indices, depth: Indices) -> tuple[int, int]:
    """Fill in where each front lies in memory, and return the sizes of the two buffers."""
    width = padded(table[:, SIZE])
    # Rows a large power of two apart would fight over a few cache sets.
    table[:, WIDTH] = width + PAD * (width % (8 * PAD) == 0)
    row = table[:, WIDTH] * table[:, PLANES]
    table[:, LISTED_AT] = np.cumsum(table[:, SIZE]) - table[:, SIZE]
    # A front joins its parent as soon as it is done, so one at each depth is alive at a time.
    largest = np.zeros(depth.max() + 1, np.intp)
    np.maximum.at(largest, depth, table[:, SIZE] * row + PAD)
    table[:, FRONT_AT] = (np.cumsum(largest) - largest)[depth]
    kept = table[:, PIVOTS] * row * (table[:, ELEMENT] < 0)  # condensation keeps its own
    table[:, FACTOR_AT] = np.cumsum(kept) - kept
    # Products read whole tiles, past the last row.
    return int(largest.sum()), int(kept.sum() + PAD * row.max())
