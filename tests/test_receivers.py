import numpy as np
import pytest
import torch
from scipy.special import hankel1

from wavecast import receivers
from wavecast.receivers import Receivers

EXTENT = (1270.0, 1270.0)
# The paper's source, a buried one, and one on a node of both grids.
SOURCES = np.array([[610.0, 10.0], [900.0, 1000.0], [1270.0, 1270.0]])


def half_space(speed, x, z):
    """The exact 15 Hz wavefields; at a source, the mean over a disc of radius 5 m."""
    k, fields = 2 * np.pi * 15 / speed, []
    for source_x, source_z in SOURCES:
        r, image = (np.hypot(x - source_x, z - depth) for depth in (source_z, -source_z))
        disc_mean = 2 * hankel1(1, 5 * k) / (5 * k) + 4j / (np.pi * (5 * k) ** 2)
        direct = np.where(r < 1e-9, disc_mean, hankel1(0, k * r.clip(1e-9)))
        fields.append(0.25j * (direct - hankel1(0, k * image)))
    return np.array(fields)


def mesh(nz, nx):
    return np.meshgrid(np.linspace(0, 1270, nx), np.linspace(0, 1270, nz))


def errors(speed, points):
    read = Receivers(
        EXTENT, SOURCES, coarse=(64, 64), solved_on=(128, 128), nodes=(128, 128), points=points
    )
    ours = read(torch.tensor(half_space(speed, *mesh(64, 64))[None], dtype=torch.cfloat))[0]
    truth = half_space(speed, *(mesh(128, 128) if points is None else points.T))
    return [
        np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(ours.numpy(), truth, strict=True)
    ]


# At 1500 m/s a wavelength has five nodes. Without the logarithm, the errors are 2% to 6%.
@pytest.mark.parametrize(("speed", "bound"), [(1500, 0.01), (3250, 0.002), (5000, 0.001)])
def test_the_papers_64_nodes_give_its_128_sources_included(speed, bound):
    assert max(errors(speed, None)[:2]) < bound
    # In a corner the splines have neighbours on one side only.
    assert errors(speed, None)[2] < 2 * bound


def test_scattered_receivers_are_as_accurate_in_groups(monkeypatch):
    monkeypatch.setattr(receivers, "WORKING_VALUES", 20_000)
    points = np.vstack([np.random.default_rng(0).uniform(0, 1270, (300, 2)), SOURCES, SOURCES - 1])
    assert max(errors(3250, points)) < 0.005
