"""`solve` against answers that owe nothing to it."""

import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import simpson
from scipy.ndimage import map_coordinates
from scipy.sparse.linalg import splu

from wavecast import sample_speeds, solve
from wavecast.solver_options import METHODS

EXTENT = np.array([600.0, 400.0])
UNIFORM = {"speed": np.full((41, 31), 2000.0), "spacing": (20, 10), "frequency": 14}
K = 2 * np.pi * 14 / 2000
SOURCES = [(233, 171), (310, 10), (305, 0.2), (0, 120), (592, 200), (600, 400), (0, 8), (250, 400)]


def receivers_for(source, count=300):
    """Scattered over the domain, its edges and the source's neighbourhood."""
    rng = np.random.default_rng(0)
    far, near = rng.uniform(-0.05, 1.05, (count, 2)) * EXTENT, source + rng.normal(0, 12, (40, 2))
    points = np.concatenate([far, near]).clip(0, EXTENT)
    return points[abs(points[:, 0] - source[0]) > 1]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("tolerance", [1e-2, 1e-3, 1e-5])
def test_a_uniform_medium_is_within_the_tolerance(source, tolerance, exact, relative_error):
    receivers = receivers_for(source)
    (ours,) = solve(**UNIFORM, sources=source, receivers=receivers, tolerance=tolerance)
    assert relative_error(ours, exact(K, EXTENT, source, receivers)) < tolerance


def test_the_tightest_tolerance_is_met(exact, relative_error):
    receivers = receivers_for(SOURCES[0])
    (ours,) = solve(**UNIFORM, sources=SOURCES[0], receivers=receivers, tolerance=1e-8)
    assert relative_error(ours, exact(K, EXTENT, SOURCES[0], receivers)) < 1e-8


@pytest.mark.parametrize("method", METHODS)
def test_many_sources_are_each_within_the_tolerance(method, exact, relative_error):
    receivers = np.column_stack([np.arange(15, 600, 7.0) + 0.5, np.full(84, 30)])
    receivers = receivers[(abs(receivers[:, :1] - np.array(SOURCES)[:, 0]) > 1).all(axis=1)]
    ours = solve(**UNIFORM, sources=SOURCES, receivers=receivers, method=method)
    for source, row in zip(SOURCES, ours, strict=True):
        assert relative_error(row, exact(K, EXTENT, source, receivers)) < 1e-3


@pytest.mark.parametrize(
    ("method", "order", "size", "largest"),
    [("fd", None, 200 / 28, 1e-2), ("hdg", 1, 10, 2e-2), ("hdg", 2, 20, 3e-3),
     ("hdg", 3, 25, 5e-4), ("hdg", 4, 25, 5e-5), ("hdg", 6, 50, 5e-5)],
)  # fmt: skip
def test_convergence_rates(method, order, size, largest, exact, relative_error):
    receivers = receivers_for(SOURCES[0], 1000)
    true = exact(K, EXTENT, SOURCES[0], receivers)
    job = {"sources": SOURCES[0], "receivers": receivers, "method": method, "order": order}
    coarse, fine = (
        relative_error(solve(**UNIFORM, **job, mesh_size=size / n), true) for n in (1, 2)
    )
    assert coarse < largest
    assert np.log2(coarse / fine) == pytest.approx((order or 1) + 1, abs=0.35)


def test_hdg_pressures_jump_between_elements():
    either_side = [(300 - 1e-9, 130), (300 + 1e-9, 130)]
    job = {"sources": (100, 100), "receivers": either_side, "method": "hdg", "order": 2}
    ((left, right),) = solve(**UNIFORM, **job, mesh_size=50)
    assert 1e-4 < abs(left / right - 1) < 0.2


def five_point(speed, spacing, frequency, source, refinement, layer=0):
    """The textbook scheme on a finer grid, returned on the speed's own nodes.

    Around the speed lie `layer` cells of a matched layer, whose stretch grows as a parabola.
    """
    (nz, nx), h = speed.shape, spacing / refinement
    z, x = (np.arange(first * refinement, (n - 1 + layer) * refinement + 1) / refinement
            for first, n in ((0, nz), (-layer, nx)))  # fmt: skip
    places = np.meshgrid(z, x, indexing="ij")
    k = 2 * np.pi * frequency / map_coordinates(speed, places, order=1, mode="nearest")

    def line(nodes, count):
        middles = (nodes[1:] + nodes[:-1]) / 2
        outside = abs(middles - middles.clip(0, count - 1)) / max(layer, 1)
        lengths = h * (1 + (40 + 40j) * outside**2)
        step = sparse.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(len(middles), len(nodes)))
        return step.T @ sparse.diags_array(1 / lengths) @ step, abs(step).T @ lengths / 2

    (dz, wz), (dx, wx) = line(z, nz), line(x, nx)
    sides = np.zeros(k.shape, complex)
    sides[-1] += wx
    sides[:, [0, -1]] += wz[:, None]
    matrix = sparse.kron(dz, sparse.diags_array(wx)) + sparse.kron(sparse.diags_array(wz), dx)
    matrix = matrix - sparse.diags_array((k**2 * np.outer(wz, wx) + 1j * k * sides).ravel())
    field = np.zeros(k.shape, complex)
    field[round(source[1] / h), round(source[0] / h) + layer * refinement] = 1
    inner = matrix.tocsc()[len(x) :, len(x) :]
    options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    field[1:] = splu(inner, "MMD_AT_PLUS_A", **options).solve(field[1:].ravel()).reshape(-1, len(x))
    return field[::refinement, ::refinement][:nz, layer : layer + nx]


def rough_media():
    yield sample_speeds(1, shape=(25, 33), smoothness=0.5, lengths=(0.3, 0.3))[0].astype(float)
    salt = np.full((25, 33), 1600.0)
    salt[9:17, 8:22] = 4600
    yield salt


@pytest.mark.parametrize("speed", list(rough_media()), ids=["matern", "salt"])
def test_rough_media_match_extrapolated_differences(speed, relative_error):
    coarse, fine = (five_point(speed, 10, 20, (130, 20), n) for n in (6, 12))
    true = (4 * fine - coarse) / 3
    away = np.hypot(*(np.indices(speed.shape).T - (2, 13)).T) > 1.5
    for method in METHODS:
        (ours,) = solve(speed, spacing=10, frequency=20, sources=(130, 20), method=method)
        assert relative_error(ours[away], true[away]) < 1e-3
    # The extrapolation itself is good to about this.
    (ours,) = solve(speed, spacing=10, frequency=20, sources=(130, 20), tolerance=1e-5)
    assert relative_error(ours[away], true[away]) < 2e-4


@pytest.mark.parametrize("speed", list(rough_media()), ids=["matern", "salt"])
def test_a_matched_layer_matches_the_textbook_one(speed, relative_error):
    speed = speed[:14, 12:]  # the salt runs out through the bottom and a side
    coarse, fine = (five_point(speed, 10, 20, (10, 20), n, layer=8) for n in (4, 8))
    true = (4 * fine - coarse) / 3
    away = np.hypot(*(np.indices(speed.shape).T - (2, 1)).T) > 1.5
    job = {"spacing": 10, "frequency": 20, "sources": (10, 20), "boundary": "pml"}
    for method in METHODS:
        assert relative_error(solve(speed, **job, method=method)[0, away], true[away]) < 1e-3
    # The extrapolation itself is good to about this.
    assert relative_error(solve(speed, **job, tolerance=1e-5)[0, away], true[away]) < 2e-4


def random_job(seed):
    rng = np.random.default_rng(seed)
    shape, spacing = rng.integers(2, 50, 2), rng.uniform(5, 20, 2)
    speed = rng.uniform(1500, 1500 * rng.uniform(1, 3), shape)
    points = rng.uniform(0.02, 1, (3, 2)) * (shape[::-1] - 1) * spacing
    return {"speed": speed, "spacing": spacing, "frequency": rng.uniform(0.5, 20)}, points


@pytest.mark.parametrize("seed", range(12))
def test_random_jobs_meet_the_tolerance_and_reciprocity(seed, relative_error):
    job, points = random_job(seed)
    true = solve(**job, sources=points[0], tolerance=2e-5)
    for tolerance in (1e-2, 1e-3):
        assert (
            relative_error(solve(**job, sources=points[0], tolerance=tolerance), true) < tolerance
        )
    table = solve(**job, sources=points, receivers=points, tolerance=1e-4)
    assert relative_error(table, table.T) < 2e-4


def test_the_power_of_the_source_leaves_through_the_sides():
    speed = sample_speeds(1, shape=(41, 41), lengths=(0.3, 0.3))[0]
    along, end = np.linspace(0, 400, 801), np.full(801, 400.0)
    sides = np.concatenate([np.c_[0 * end, along], np.c_[end, along], np.c_[along, end]])
    # Im G is finite at the source, so it can be read a millimetre away.
    receivers = np.r_[sides, [(150.001, 90)]]
    job = {"spacing": 10, "frequency": 15, "sources": (150, 90), "tolerance": 1e-5}
    (field,) = solve(speed, **job, receivers=receivers)
    k = 2 * np.pi * 15 / map_coordinates(speed.astype(float), sides.T[::-1] / 10, order=1)
    outflow = simpson((k * abs(field[:-1]) ** 2).reshape(3, -1), x=along).sum()
    assert field[-1].imag == pytest.approx(outflow, rel=1e-4)


@pytest.mark.parametrize(
    ("source", "accuracy"),
    [((240, 170), 1e-3), ((300, 10), 1e-3), ((0, 120), 1e-2), ((600, 400), 1e-2)],
)  # A side cuts the disc, and leaves the rule only a few of its angles.
def test_a_receiver_at_the_source_reads_the_mean_over_a_disc(source, accuracy):
    radii, angles = 5 * np.sqrt((np.arange(400) + 0.5) / 400), (np.arange(24) + 0.5) * np.pi / 12
    disc = source + (radii[:, None, None] * np.c_[np.cos(angles), np.sin(angles)]).reshape(-1, 2)
    disc = disc[((disc >= 0) & (disc <= EXTENT)).all(axis=1)]
    (field,) = solve(**UNIFORM, sources=source, receivers=np.r_[[source], disc])
    assert field[0] == pytest.approx(field[1:].mean(), rel=accuracy)
