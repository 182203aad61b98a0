"""`boundary="pml"` against the exact half-space, and against wider models with thicker layers."""

import numpy as np
import pytest
from scipy.special import hankel1

from wavecast import sample_speeds, solve
from wavecast.solvers import problem


def half_space(frequency, source, receivers):
    """At 2000 m/s: the source's field, less its image's."""
    direct, mirrored = (np.hypot(*(receivers - (source[0], z)).T) for z in (source[1], -source[1]))
    k = 2 * np.pi * frequency / 2000
    return 0.25j * (hankel1(0, k * direct) - hankel1(0, k * mirrored))


def uniform(extent, frequency, shape=(41, 31)):
    spacing = np.divide(extent, np.subtract(shape[::-1], 1))
    speed = np.full(shape, 2000.0)
    return {"speed": speed, "spacing": spacing, "frequency": frequency, "boundary": "pml"}


def scattered(extent, source):
    """Over the domain and its edges."""
    points = np.random.default_rng(0).uniform(-0.05, 1.05, (200, 2)).clip(0, 1) * extent
    return points[(points != source).any(axis=1)]


@pytest.mark.parametrize("extent", [(600, 400), (3000, 80), (90, 1200)])
@pytest.mark.parametrize("frequency", [0.05, 2, 25])
@pytest.mark.parametrize("place", [(0.4, 0.45), (0, 0.01), (1, 1), (0.99, 0.5)])
def test_a_half_space_is_within_the_tolerance(extent, frequency, place, relative_error):
    source = np.multiply(place, extent)
    receivers = scattered(extent, source)
    (ours,) = solve(**uniform(extent, frequency), sources=source, receivers=receivers)
    assert relative_error(ours, half_space(frequency, source, receivers)) < 1e-3


@pytest.mark.parametrize(
    ("extent", "source", "first", "last"),
    [((6000, 200), (0, 2), (5000, 2), (6000, 2)),
     ((6000, 200), (0, 200), (5000, 200), (6000, 200)),
     ((200, 6000), (200, 20), (200, 5000), (200, 6000))],
    ids=["surface", "bottom", "side"],
)  # fmt: skip
def test_each_receiver_is_right_at_grazing_angles(extent, source, first, last):
    receivers = np.linspace(first, last, 64)
    (ours,) = solve(**uniform(extent, 20), sources=source, receivers=receivers)
    assert ours == pytest.approx(half_space(20, source, receivers), rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("options", "limit"),
    [({"tolerance": 0.1}, 0.1), ({"tolerance": 1e-8}, 1e-8), ({"method": "fd"}, 1e-3),
     ({"method": "hdg"}, 1e-3), ({"method": "hdg", "order": 10, "mesh_size": 100}, 1e-6)],
)  # fmt: skip
def test_every_method_and_tolerance(options, limit, relative_error):
    receivers = scattered((300, 200), (0, 10))
    (ours,) = solve(**uniform((300, 200), 14), sources=(0, 10), receivers=receivers, **options)
    assert relative_error(ours, half_space(14, (0, 10), receivers)) < limit


def test_many_sources_on_a_model_of_one_cell(relative_error):
    sources, receivers = np.linspace((0, 10), (600, 400), 70), scattered((600, 400), (600, 400))
    ours = solve(**uniform((600, 400), 14, (2, 2)), sources=sources, receivers=receivers)
    for source, row in zip(sources, ours, strict=True):
        assert relative_error(row, half_space(14, source, receivers)) < 1e-3


def test_the_disc_of_a_source_in_a_corner_is_whole():
    ((*_, last_row),) = solve(**uniform((300, 400), 14), sources=(300, 400))
    ka = 2 * np.pi * 14 / 2000 * 5
    mean = 0.5j * hankel1(1, ka) / ka - 1 / (np.pi * ka**2)
    assert last_row[-1] == pytest.approx(mean - 0.25j * hankel1(0, ka / 5 * 800), rel=2e-3)


def media():
    rng = np.random.default_rng(0)
    yield sample_speeds(1, shape=(40, 60), lengths=(0.2, 0.2))[0], 15
    yield rng.uniform(2000, 4000, (30, 40)), 15
    yield np.tile(rng.uniform(1500, 4500, 12).repeat(4), (30, 1)), 20
    # Near this frequency the strata below reflect all but a trace, and the top one rings: a strong
    # mode that barely travels sideways.
    strata = np.repeat([1500.0, 3000.0] * 7, [15, *[10, 5] * 6, 1])
    yield np.tile(strata[:, None], 25), 7.76


@pytest.mark.parametrize(
    ("speed", "frequency"), list(media()), ids=["matern", "noise", "dykes", "resonance"]
)
def test_a_wider_model_in_a_thicker_layer_changes_nothing(
    speed, frequency, monkeypatch, relative_error
):
    job = {"spacing": 10, "frequency": frequency, "boundary": "pml"}
    sources = np.array([(0, 10), (200, 10 * len(speed) - 10)])
    fields = {t: solve(speed, **job, sources=sources, tolerance=t) for t in (1e-2, 1e-3)}
    monkeypatch.setattr(problem, "ECHO_SHARE", 1e-4)
    wider = np.pad(speed, ((0, 15), (15, 15)), "edge")
    true = solve(wider, **job, sources=sources + (150, 0), tolerance=1e-4)[:, :-15, 15:-15]
    for tolerance, ours in fields.items():
        assert max(map(relative_error, ours, true)) < tolerance


def test_a_tensor_is_solved_unless_it_wants_a_gradient():
    import torch

    job = uniform((300, 200), 14) | {"sources": (50, 10)}
    speed = torch.tensor(job["speed"], requires_grad=True)
    with pytest.raises(ValueError, match="requires a gradient.*detach"):
        solve(**job | {"speed": speed})
    with torch.no_grad():
        assert np.array_equal(solve(**job | {"speed": speed}).numpy(), solve(**job))
