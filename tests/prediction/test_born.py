"""The shipped weights, against the solver."""

import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.special import hankel1

import wavecast
from wavecast.models.born.estimate import FLOOR
from wavecast.prediction import SHIPPED, InaccurateWarning

pytestmark = pytest.mark.filterwarnings("ignore:This lies outside")

Z, X = 10.0 * np.indices((128, 128))
SALT = np.where(np.hypot(X - 600, Z - 750) < 330, 4700, np.where(Z < 300, 1490, 1600 + 1.2 * Z))
SHALLOW = {"spacing": 10, "frequency": 15, "sources": [(610, 10)]}


def errors(pressure, truth):
    assert pressure.shape == truth.shape
    return np.linalg.norm(pressure - truth, axis=(-2, -1)) / np.linalg.norm(truth, axis=(-2, -1))


@pytest.fixture(scope="module")
def speed():
    return wavecast.sample_speeds(3, seed=77)


@pytest.mark.parametrize("frequency", [7, 15])
def test_the_fixed_stages_answer_for_any_source(born, speed, frequency):
    sources = [(610, 10), (0, 400), (733, 811.5), (1270, 1270)]
    survey = {"spacing": 10, "frequency": frequency, "sources": sources}
    pressure, estimate = born.predict(speed, **survey, tolerance=None, return_estimate=True)
    error = errors(pressure, wavecast.solve(speed, **survey, tolerance=3e-4))
    assert error.mean() < 0.01
    assert estimate.shape == (3, 4)
    assert 0.5 < np.median(estimate / np.maximum(error, FLOOR)) < 2


def test_the_fixed_stages_do_not_blow_up_in_smooth_slow_spots(born):
    speed = wavecast.sample_speeds(100, lengths=(0.17, 0.15), smoothness=4, seed=711)
    pressure, _ = born.predict(speed, **SHALLOW, tolerance=None, return_estimate=True)
    assert errors(pressure, wavecast.solve(speed, **SHALLOW, tolerance=0.01)).mean() < 0.03


def test_near_a_source_it_has_the_singularity_of_the_half_space(born):
    offsets = np.array([0.01, 0.3, 2, 7])
    receivers = np.column_stack([610 + offsets, np.full(4, 10)])
    pressure = born.predict(np.full((2, 2), 2500), spacing=1270, receivers=receivers)[0]
    direct, image = (hankel1(0, 2 * np.pi * 15 / 2500 * np.hypot(offsets, z)) for z in (0, 20))
    assert pressure == pytest.approx(0.25j * (direct - image), rel=0.01)


def test_salt_gets_the_stages_and_nodes_that_it_needs(born):
    truth = wavecast.solve(SALT, **SHALLOW)
    assert errors(born.predict(SALT, **SHALLOW), truth) < 0.03
    fixed, estimate = born.predict(SALT, **SHALLOW, tolerance=None, return_estimate=True)
    assert 0.05 < errors(fixed, truth) < 3 * estimate


def test_a_slow_layer_along_an_absorbing_side_converges(born):
    wall = np.where(X < 15, 1500, 5000)
    assert errors(born.predict(wall, **SHALLOW), wavecast.solve(wall, **SHALLOW)) < 0.03


@pytest.mark.parametrize(("below", "depth"), [(4500, 295), (15000, 400)])
def test_the_estimate_knows_of_a_source_on_a_sharp_interface(born, below, depth):
    layers = np.where(depth < Z, below, 1500)
    survey = SHALLOW | {"sources": [(5, depth), (600, depth)]}
    pressure, estimate = born.predict(layers, **survey, return_estimate=True)
    assert (errors(pressure, wavecast.solve(layers, **survey)) < 2.5 * estimate).all()


@pytest.mark.parametrize(
    ("medium", "frequency", "source"),
    [
        (np.where(Z < 30, 600, 2500 + Z), 7, (0, 400)),
        (np.where(abs(Z - 600) < 15, 1200, 4000), 7, (635, 600)),
        (np.where(Z < 600, 800, 8000), 7, (400, 400)),
        (np.where(Z < 600, 15000, 1500), 15, (0, 400)),
        (1500 + 2.5 * Z, 7, (1270, 1270)),
        (1500 + 2.5 * Z, 15, (3, 0.5)),
    ],
)
def test_where_the_residual_looks_better_than_the_field_it_still_meets_the_tolerance(
    born, medium, frequency, source
):
    survey = {"spacing": 10, "frequency": frequency, "sources": [source]}
    pressure, _ = born.predict(medium, **survey, return_estimate=True)
    assert errors(pressure, wavecast.solve(medium, **survey)) < 0.02


def test_the_adjoint_agrees_with_autograd_at_any_scale_and_with_an_unused_source(born, speed):
    # Away from the sides, so that both gradients are of the same grid.
    survey = {"spacing": 10, "frequency": 9, "sources": [(610, 10), (200, 700)]}
    gradients = []
    for tolerance, scale in ((None, 1), (0.02, 1e-18)):
        given = torch.tensor(speed[0], requires_grad=True)
        pressure = born.predict(given, **survey, tolerance=tolerance)
        (scale * pressure[1, 3].abs().square().sum()).backward()
        gradients.append(given.grad.double().numpy() / scale)
    assert errors(*gradients) < 0.02


def test_a_medium_too_slow_for_the_finest_grid_is_finite_and_flagged(born):
    slow = np.where(X < 600, 400, 4000)
    with pytest.warns(InaccurateWarning, match="1 of 1 wavefields .* above 0.02"):
        assert np.isfinite(born.predict(slow, **SHALLOW)).all()
    with pytest.warns(InaccurateWarning):
        assert np.isfinite(born.predict(slow, **SHALLOW, tolerance=None)).all()


def test_an_answer_depends_on_no_other_sample_or_source(born, speed):
    sources = [(30 + 60 * i, 10 + 70 * i) for i in range(18)]
    together = born.predict(np.stack([speed[0], SALT]), spacing=10, frequency=11, sources=sources)
    for sample, source in ((0, 17), (1, 2)):
        alone = born.predict(
            (speed[0], SALT)[sample], spacing=10, frequency=11, sources=sources[source]
        )
        assert errors(together[sample, source], alone[0]) < 1e-4


def test_another_grid_and_scattered_receivers(born):
    speed = wavecast.sample_speeds(1, shape=(41, 201), seed=5)[0]
    receivers = np.random.default_rng(0).uniform(0, 1270, (300, 2))
    survey = {"spacing": (1270 / 200, 1270 / 40), "frequency": 12, "sources": [(300, 500)]}
    for at in (None, np.vstack([receivers, (300, 500)]), [(x, 30) for x in range(1270, 0, -10)]):
        pressure, truth = (f(speed, **survey, receivers=at) for f in (born.predict, wavecast.solve))
        assert errors(pressure, truth).max() < 0.01


@pytest.mark.parametrize("tolerance", [None, 0.02])
def test_the_gradient_in_the_speed_matches_the_solvers_differences(born, speed, tolerance):
    medium = speed[0] if tolerance is None else SALT
    survey = SHALLOW | {"frequency": 9, "receivers": [(x, 30) for x in range(100, 1200, 100)]}
    survey["sources"] = [(x, 10) for x in range(150, 1200, 250 if tolerance is None else 2000)]
    bump = 10 * np.exp(-((X - 500) ** 2 + (Z - 250) ** 2) / 150**2)
    up, down = (wavecast.solve(medium + s * bump, **survey, tolerance=1e-4) for s in (1, -1))
    change = (up - down) / 2

    given = torch.tensor(medium, requires_grad=True)
    pressure = born.predict(given, **survey, tolerance=tolerance)
    (pressure * torch.tensor(change).conj()).real.sum().backward()
    assert (given.grad.numpy() * bump).sum() == pytest.approx(np.sum(abs(change) ** 2), rel=0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frequency": 16}, "made for 7 to 15 Hz"),
        ({"frequency": 6.9}, "made for 7 to 15 Hz"),
        ({"spacing": 20}, "trained for 1270 m by 1270 m"),
        ({"sources": [(610, 0)]}, "on the free surface"),
        ({"tolerance": 0}, "tolerance must be"),
    ],
)
def test_what_it_was_not_made_for_is_refused(born, speed, change, message):
    with pytest.raises(ValueError, match=message):
        born.predict(speed, **SHALLOW | change)


def test_a_folder_named_born_is_not_confused_with_the_shipped_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("born").mkdir()
    with pytest.warns(UserWarning, match='give "./born"'):
        assert wavecast.load("born").record["model"] == "born"
    for name in ("./born", Path("born")):
        with pytest.raises(ValueError, match="There is no model.safetensors"):
            wavecast.load(name)
    shutil.copy(SHIPPED["born"], "born/model.safetensors")
    with warnings.catch_warnings(action="error"):
        wavecast.load("./born")
    assert SHIPPED["born"].stat().st_size < 2e6


@pytest.mark.parametrize("name", ["Born", "fno"])
def test_a_models_name_is_answered_with_what_ships(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match='Only "born" comes with weights'):
        wavecast.load(name)
